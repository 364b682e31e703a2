//! The `_thread` module.

use super::errno::EAGAIN;
use crate::interpreter::{LOCKED, MAIN_THREAD, Wait};
use crate::native::{Member, Members};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::constant(q!(LockType), types::LOCK),
    Member::function(q!(get_ident), 0..=0, |vm, _| Ok(Value::small(vm.threads.current as i32))),
    Member::function(q!(stack_size), 0..=1, stack_size),
    Member::function(q!(start_new_thread), 2..=3, start_new_thread),
    Member::function(q!(exit), 0..=0, |vm, _| Err(vm.bare_error(types::SYSTEM_EXIT))),
    Member::function(q!(allocate_lock), 0..=0, |vm, _| vm.new_object([types::LOCK, Value::FALSE])),
]];

pub(crate) const LOCK: TypeDef = TypeDef {
    members: &[&[
        Member::function(q!(acquire), 1..=3, acquire),
        Member::function(q!(release), 1..=1, release),
        Member::function(q!(locked), 1..=1, |vm, args| Ok(is_locked(vm, args[0]).into())),
        Member::function(q!(__enter__), 1..=3, acquire),
        Member::function(q!(__exit__), 4..=4, release),
    ]],
    ..TypeDef::named(q!(lock))
};

/// A simulated board's stack for a thread, and the part of it that is kept back for raising an error.
const DEFAULT_STACK_BYTES: u32 = 4096;
const LEAST_STACK_BYTES: u32 = 2048;
const STACK_MARGIN_BYTES: u32 = 512;

fn stack_size(vm: &mut Vm, args: &[Value]) -> Res {
    let bytes = args.first().map_or(Ok(0), |&bytes| vm.to_int(bytes))?;
    let before = std::mem::replace(&mut vm.threads.stack_bytes, bytes as u32);
    vm.new_int(before.into())
}

fn start_new_thread(vm: &mut Vm, args: &[Value]) -> Res {
    vm.to_items(args[1])?;
    let positional = vm.new_list_of(args[1])?;
    let keywords = args.get(2).map_or_else(|| vm.new_dict(0), |&keywords| Ok(keywords))?;
    if !vm.is_object(keywords, types::DICT) {
        return Err(vm.type_error("expecting a dict for keyword args"));
    }
    if vm.board.platform == "rp2" && vm.threads.is_alive(MAIN_THREAD + 1) {
        return Err(vm.error(types::OS_ERROR, "core1 in use"));
    }
    let stack_bytes = match vm.threads.stack_bytes {
        _ if vm.board.hosted => vm.board.stack_bytes / 4,
        0 => DEFAULT_STACK_BYTES - STACK_MARGIN_BYTES,
        bytes => bytes.clamp(LEAST_STACK_BYTES, 64 << 10) - STACK_MARGIN_BYTES,
    };
    let call = vm.new_tuple(&[args[0], positional, keywords])?;
    let id = vm.start_thread(call, stack_bytes)?;
    id.map(|id| Value::small(id as i32)).ok_or_else(|| vm.errno_error(EAGAIN))
}

fn is_locked(vm: &Vm, lock: Value) -> bool {
    vm.mem.field(lock, LOCKED) == Value::TRUE
}

/// The firmware ignores a timeout.
fn acquire(vm: &mut Vm, args: &[Value]) -> Res {
    let waits = args.get(1).map_or(Ok(1), |&waits| vm.to_int(waits))? != 0;
    let started = match is_locked(vm, args[0]) {
        true if waits => vm.begin_wait(Wait::Lock(args[0])),
        true => return Ok(Value::FALSE),
        false => Ok(Value::NONE),
    };
    vm.and_then(started, [args[0]], |vm, _, [lock, ..]| {
        vm.mem.set_field(lock, LOCKED, Value::TRUE);
        Ok(Value::TRUE)
    })
}

fn release(vm: &mut Vm, args: &[Value]) -> Res {
    if !is_locked(vm, args[0]) {
        return Err(vm.bare_error(types::RUNTIME_ERROR));
    }
    vm.mem.set_field(args[0], LOCKED, Value::FALSE);
    vm.offer_lock(args[0]);
    Ok(Value::NONE)
}
