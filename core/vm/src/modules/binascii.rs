//! The `binascii` module.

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

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Each byte's place in the alphabet.
static DIGITS: [Option<u8>; 256] = {
    let (mut digits, mut place) = ([None; 256], 0);
    while place < ALPHABET.len() {
        digits[ALPHABET[place] as usize] = Some(place as u8);
        place += 1;
    }
    digits
};

fn to_base64(vm: &mut Vm, args: Args<'_>) -> Res {
    let [newline] = args.skip(1).parse(vm, [q!(newline)], 0, 1)?;
    let newline = newline == Value::NULL || vm.truth(newline)?;
    let source = vm.to_buffer(args.positional[0])?.span;
    vm.build_text(types::BYTES, |vm, out| {
        for group in vm.mem.bytes(source).chunks(3) {
            let bits =
                group.iter().zip([16, 8, 0]).map(|(&byte, shift)| usize::from(byte) << shift).sum::<usize>();
            let digit =
                |place| if place > group.len() { b'=' } else { ALPHABET[bits >> (18 - 6 * place) & 63] };
            out.extend([0, 1, 2, 3].map(digit));
        }
        out.extend(newline.then_some(b'\n'));
        Ok(())
    })
}

fn from_base64(vm: &mut Vm, args: &[Value]) -> Res {
    let source = vm.to_buffer(args[0])?.span;
    vm.build_text(types::BYTES, |vm, out| {
        if decode(out, vm.mem.bytes(source)) { Ok(()) } else { Err(vm.value_error("incorrect padding")) }
    })
}

/// Skips stray bytes, and says whether the last group was whole or fully padded.
fn decode(out: &mut Vec<u8>, text: &[u8]) -> bool {
    let (mut bits, mut in_group, mut pads) = (0u32, 0, 0);
    for &byte in text {
        if let Some(digit) = DIGITS[usize::from(byte)] {
            bits = bits << 6 | u32::from(digit);
            out.extend((in_group > 0).then_some((bits >> (6 - 2 * in_group)) as u8));
            (in_group, pads) = ((in_group + 1) % 4, 0);
        } else if byte == b'=' && in_group >= 2 {
            pads += 1;
            if in_group + pads == 4 {
                return true;
            }
        }
    }
    in_group == 0
}

fn crc32(vm: &mut Vm, args: &[Value]) -> Res {
    let source = vm.to_buffer(args[0])?.span;
    let initial = args.get(1).map_or(Ok(0), |&initial| vm.to_wrapped_int(initial))?;
    vm.charge_bytes(source.len as usize)?;
    let mut hasher = crc32fast::Hasher::new_with_initial(initial as u32);
    hasher.update(vm.mem.bytes(source));
    vm.new_int(hasher.finalize().into())
}
