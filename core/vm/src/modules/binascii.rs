//! The `binascii` module.

use ferrule_numbers::base64;

use crate::native::{Args, MANY, Member, Members};
use crate::objects::text;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::function(q!(hexlify), 1..=2, |vm, args| text::to_hex(vm, types::BYTES, args)),
    Member::function(q!(unhexlify), 1..=1, |vm, args| text::from_hex(vm, types::BYTES, args[0])),
    Member::function(q!(a2b_base64), 1..=1, from_base64),
    Member::keywords(q!(b2a_base64), 1..=MANY, to_base64),
    Member::function(q!(crc32), 1..=2, crc32),
]];

fn to_base64(vm: &mut Vm, args: Args<'_>) -> Res {
    let [newline] = args.skip(1).parse(vm, [q!(newline)], 0, 1)?;
    let newline = newline == Value::NULL || vm.truth(newline)?;
    let source = vm.to_buffer(args.positional[0])?.span;
    vm.build_text(types::BYTES, |vm, out| {
        base64::encode(out, vm.mem.bytes(source));
        out.extend(newline.then_some(b'\n'));
        Ok(())
    })
}

fn from_base64(vm: &mut Vm, args: &[Value]) -> Res {
    let source = vm.to_buffer(args[0])?.span;
    vm.build_text(types::BYTES, |vm, out| {
        let is_whole = base64::decode(out, vm.mem.bytes(source));
        if is_whole { Ok(()) } else { Err(vm.value_error("incorrect padding")) }
    })
}

fn crc32(vm: &mut Vm, args: &[Value]) -> Res {
    let source = vm.to_buffer(args[0])?.span;
    let initial = args.get(1).map_or(Ok(0), |&initial| vm.to_wrapped_int(initial))?;
    vm.charge_bytes(source.len as usize)?;
    let mut hasher = crc32fast::Hasher::new_with_initial(initial as u32);
    hasher.update(vm.mem.bytes(source));
    vm.new_int(hasher.finalize().into())
}
