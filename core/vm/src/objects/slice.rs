//! `slice`: type, start, stop and step.

use crate::native::Native;
use crate::protocol::{Attribute, Style};
use crate::qstr::Qstr;
use crate::types::TypeDef;
use crate::value::{Res, Value};
use crate::vm::Vm;

const START: u8 = 1;
const STOP: u8 = 2;
const STEP: u8 = 3;

pub(crate) const SLICE: TypeDef = TypeDef {
    print: Some(print),
    // Makes it unhashable.
    unary: Some(|_, _, _| Ok(Value::NOT_IMPLEMENTED)),
    attribute: Some(attribute),
    ..TypeDef::named(q!(slice))
};

static INDICES: Native = Native::new(2..=2, |vm, args| {
    let len = vm.to_int(args[1])?;
    let Bounds { start, stop, step } = resolve(vm, args[0], len.into())?;
    vm.new_tuple(&[start, stop, step].map(Value::small))
});

/// A slice as it applies to a sequence of some length. With a negative step, either end may be -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub(crate) start: i32,
    pub(crate) stop: i32,
    pub(crate) step: i32,
}

impl Bounds {
    /// How many numbers there are from `start` up to `stop`.
    #[inline]
    pub(crate) fn count(self) -> usize {
        let distance = (i64::from(self.stop) - i64::from(self.start)) * i64::from(self.step.signum());
        (distance.max(0) as usize).div_ceil(self.step.unsigned_abs().max(1) as usize)
    }

    pub(crate) fn indices(self) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone {
        (0..self.count()).map(move |turn| self.nth(turn as i32) as usize)
    }

    #[inline]
    pub(crate) fn nth(self, turn: i32) -> i32 {
        self.start.wrapping_add(turn.wrapping_mul(self.step))
    }
}

pub(crate) fn bounds(vm: &mut Vm, slice: Value, len: usize) -> Res<Bounds> {
    resolve(vm, slice, len as i64)
}

fn resolve(vm: &mut Vm, slice: Value, len: i64) -> Res<Bounds> {
    let [start, stop, step] = [START, STOP, STEP].map(|field| vm.mem.field(slice, field).given());
    let step = step.map_or(Ok(1), |step| vm.to_int(step))?;
    if step == 0 {
        return Err(vm.value_error("slice step can't be zero"));
    }
    let (lowest, highest) = if step > 0 { (0, len) } else { (-1, len - 1) };
    let mut place = |given: Option<Value>, default: i64| {
        let Some(given) = given else { return Ok(default as i32) };
        let index = i64::from(vm.to_int(given)?);
        Ok((if index < 0 { index + len } else { index }).max(lowest).min(highest) as i32)
    };
    let (first, last) = if step > 0 { (lowest, highest) } else { (highest, lowest) };
    Ok(Bounds { start: place(start, first)?, stop: place(stop, last)?, step })
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, slice: Value, _: Style) -> Res<()> {
    for (before, field) in [("slice(", START), (", ", STOP), (", ", STEP)] {
        out.extend_from_slice(before.as_bytes());
        vm.print(out, vm.mem.field(slice, field), Style::Repr)?;
    }
    out.push(b')');
    Ok(())
}

fn attribute(vm: &mut Vm, slice: Value, name: Qstr) -> Res<Option<Attribute>> {
    let field = match name {
        q!(start) => START,
        q!(stop) => STOP,
        q!(step) => STEP,
        q!(indices) => return Ok(Some(Attribute { value: vm.native_object(&INDICES)?, receiver: slice })),
        _ => return Ok(None),
    };
    Ok(Some(vm.mem.field(slice, field).into()))
}
