//! The `sys` module. What a program may assign is in `Modules::sys_variables`.

use ferrule_compiler::mpy::{self, ARCHITECTURES};

use super::console;
use crate::native::{Member, Members};
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

const MPY_SUB_VERSION: i32 = 3;

pub(super) const MEMBERS: Members = &[&[
    Member::built(q!(version), |vm| vm.new_str(crate::VERSION.as_bytes())),
    Member::built(q!(version_info), |vm| vm.new_tuple(&[3, 4, 0].map(Value::small))),
    Member::built(q!(implementation), implementation),
    Member::built(q!(platform), |vm| vm.new_str(vm.board.platform.as_bytes())),
    Member::constant(q!(byteorder), Value::qstr(q!(little))),
    Member::built(q!(maxsize), |vm| vm.new_int(i32::MAX.into())),
    Member::function(q!(exit), 0..=1, exit),
    Member::built(q!(stdin), |vm| console::new_stream(vm, console::STDIN)),
    Member::built(q!(stdout), |vm| console::new_stream(vm, console::STDOUT)),
    Member::built(q!(stderr), |vm| console::new_stream(vm, console::STDERR)),
    Member::built(q!(modules), |vm| Ok(vm.modules.loaded)),
    Member::function(q!(exc_info), 0..=0, exc_info).only_on(|board| board.hosted),
    // No file on the host behaves as the port's binary does.
    Member::constant(q!(executable), Value::qstr(q!(""))).only_on(|board| board.hosted),
    Member::function(q!(print_exception), 1..=2, print_exception),
    Member::function(q!(atexit), 1..=1, |vm, args| {
        Ok(std::mem::replace(&mut vm.modules.at_exit, args[0]).present().unwrap_or(Value::NONE))
    })
    .only_on(|board| board.hosted),
]];

fn implementation(vm: &mut Vm) -> Res {
    const FIELDS: &[Qstr] = &[q!(name), q!(version), q!(_machine), q!(_mpy), q!(_build), q!(_thread)];
    let board = vm.board;
    let architecture =
        ARCHITECTURES.iter().position(|&name| name == board.native_arch).map_or(0, |place| place as i32 + 1);
    let values = [
        q!(micropython).into(),
        vm.new_tuple(&[Value::small(1), Value::small(29), Value::small(0), q!("").into()])?,
        vm.new_str(board.machine.as_bytes())?,
        Value::small(i32::from(mpy::VERSION) | MPY_SUB_VERSION << 8 | architecture << 10),
        vm.intern_in_rom(board.build)?.into(),
        vm.intern_in_rom(board.threads.unwrap_or_default())?.into(),
    ];
    let count = FIELDS.len() - usize::from(board.threads.is_none());
    vm.new_attr_tuple(&FIELDS[..count], &values[..count])
}

fn exc_info(vm: &mut Vm, _: &[Value]) -> Res {
    match vm.modules.last_exception.present().filter(|_| vm.frames.is_in_handler(vm.modules.catching_frame)) {
        Some(exception) => vm.new_tuple(&[vm.type_of(exception), exception, Value::NONE]),
        None => vm.new_tuple(&[Value::NONE; 3]),
    }
}

fn print_exception(vm: &mut Vm, args: &[Value]) -> Res {
    let file = args.get(1).copied();
    file.map(|file| vm.writer(file)).transpose()?;
    // This is how asyncio reports an exception that ended a task, and that nothing awaited.
    let caller = vm.frames.depth().checked_sub(1).map(|top| vm.frames.look_at(top).0);
    if caller.is_some_and(|code| vm.qstr_bytes(code.name) == b"default_exception_handler") {
        vm.debug_uncaught(args[0])?;
    }
    let mut out = Vec::new();
    vm.print_traceback_frames(&mut out, args[0]);
    vm.print_exception_summary(&mut out, args[0])?;
    out.push(b'\n');
    console::send(vm, file, &out).map(|()| Value::NONE)
}

impl Vm {
    /// Calls what `sys.atexit` was given.
    pub(crate) fn run_exit_function(&mut self) -> Res<()> {
        let function = self.modules.at_exit;
        if function != Value::NULL && self.is_callable(function)? {
            self.call(function, &[])?;
        }
        Ok(())
    }
}

pub(super) fn exit(vm: &mut Vm, args: &[Value]) -> Res {
    Err(Raised(vm.new_exception(types::SYSTEM_EXIT, args)))
}
