//! `int.from_bytes` and `int.to_bytes`.

use ferrule_numbers::limbs::Limb;
use smallvec::SmallVec;

use crate::heap::Span;
use crate::native::{Args, MANY, Member};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const METHODS: &[Member] = &[
    Member::function(q!(from_bytes), 2..=4, from_bytes).class_method(),
    Member::keywords(q!(to_bytes), 1..=MANY, to_bytes),
];

/// The board takes any other value for `"big"`.
const LITTLE: Value = Value::qstr(q!(little));

fn from_bytes(vm: &mut Vm, args: &[Value]) -> Res {
    let source = vm.to_buffer(args[1])?.span;
    let mut magnitude = SmallVec::<[u8; 32]>::from_slice(vm.mem.bytes(source));
    if args.get(2) != Some(&LITTLE) {
        magnitude.reverse();
    }
    let push = |high: i32, &byte: &u8| (high <= Value::SMALL_MAX >> 8).then(|| high << 8 | i32::from(byte));
    if let Some(small) = magnitude.iter().rev().try_fold(0, push) {
        return Ok(Value::small(small));
    }
    let int = vm.reserve_big(magnitude.len().div_ceil(2))?;
    magnitude.resize(magnitude.len().next_multiple_of(size_of::<Limb>()), 0);
    Ok(vm.fill(int, false, magnitude.as_chunks().0))
}

fn to_bytes(vm: &mut Vm, args: Args<'_>) -> Res {
    let [length, order, signed] = args.skip(1).parse(vm, [q!(length), q!(byteorder), q!(signed)], 0, 2)?;
    let length = length.present().map_or(Ok(1), |length| vm.to_int(length))?;
    let signed = signed.present().map_or(Ok(false), |signed| vm.truth(signed))?;
    let length = usize::try_from(length).map_err(|_| vm.bare_error(types::VALUE_ERROR))?;
    let this = vm.require_int(args.positional[0])?;
    let target = Span::new(vm.alloc(length + 1)?, length);

    let negative = vm.shape(this).negative;
    if negative && !signed {
        return Err(vm.error(types::OVERFLOW_ERROR, "can't convert negative int to unsigned"));
    }
    let mut bytes = SmallVec::<[u8; 32]>::from_slice(vm.limbs(this, &mut Limb::default()).as_flattened());
    bytes.resize(bytes.len().max(length), 0);
    if negative {
        bytes.iter_mut().skip_while(|byte| **byte == 0).enumerate().for_each(|(at, byte)| {
            *byte = if at == 0 { byte.wrapping_neg() } else { !*byte };
        });
    }
    let (kept, cut) = bytes.split_at_mut(length);
    // The board misses a lost sign if it cuts the digits of a big int.
    let unchecked = !signed || !this.is_small() && vm.shape(this).len * 2 > length;
    let sign_shows = unchecked || kept.last().is_some_and(|&top| top >= 0x80) == negative;
    if !sign_shows || cut.iter().any(|&byte| byte != if negative { 0xff } else { 0 }) {
        return Err(vm.error(types::OVERFLOW_ERROR, format!("value would overflow a {length} byte buffer")));
    }
    if order != LITTLE {
        kept.reverse();
    }
    vm.mem.write_bytes(target.address, kept);
    vm.text_object(types::BYTES, target)
}
