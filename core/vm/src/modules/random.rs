//! The `random` module. A seed gives the numbers that it gives on the board.

use ferrule_numbers::FloatWidth;

use crate::native::{Member, Members};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::function(q!(getrandbits), 1..=1, |vm, args| {
        let bits = match vm.to_int(args[0])? {
            0 => 0,
            count @ 1..=32 => generator(vm).next() & u32::MAX >> (32 - count),
            _ => return Err(vm.value_error("bits must be 32 or less")),
        };
        vm.new_int(bits.into())
    }),
    Member::function(q!(seed), 0..=1, |vm, args| {
        let seed = match args.first().and_then(|seed| seed.given()) {
            Some(seed) => vm.to_wrapped_int(seed)? as u32,
            None => seed_from_clock(vm),
        };
        vm.modules.random = Some(Yasmarang::new(seed));
        Ok(Value::NONE)
    }),
    Member::function(q!(randrange), 1..=3, |vm, args| {
        let mut bounds = [0, 0, 1];
        for (bound, &given) in bounds[usize::from(args.len() == 1)..].iter_mut().zip(args) {
            *bound = vm.to_int(given)?.into();
        }
        from_range(vm, bounds)
    }),
    Member::function(q!(randint), 2..=2, |vm, args| {
        let (first, last) = (vm.to_int(args[0])?, vm.to_int(args[1])?);
        from_range(vm, [first.into(), i64::from(last) + 1, 1])
    }),
    Member::function(q!(choice), 1..=1, |vm, args| {
        let len = vm.len(args[0])? as i64;
        if len == 0 {
            return Err(vm.bare_error(types::INDEX_ERROR));
        }
        let index = from_range(vm, [0, len, 1])?;
        vm.begin_item(args[0], index)
    }),
    Member::function(q!(random), 0..=0, |vm, _| {
        let number = fraction(vm);
        vm.new_float(number)
    }),
    Member::function(q!(uniform), 2..=2, |vm, args| {
        let (a, b, share) = (vm.to_float(args[0])?, vm.to_float(args[1])?, fraction(vm));
        vm.new_float(a + vm.float.mul(vm.float.sub(b, a), share))
    }),
]];

/// Ilya Levin's generator, which the firmware uses.
#[derive(Clone)]
pub(super) struct Yasmarang {
    pad: u32,
    n: u32,
    d: u32,
    dat: u8,
}

impl Yasmarang {
    fn new(seed: u32) -> Self {
        Self { pad: seed, n: 69, d: 233, dat: 0 }
    }

    fn next(&mut self) -> u32 {
        let step = self.d.wrapping_mul(self.n).wrapping_add(self.dat.into());
        let pad = self.pad.wrapping_add(step).rotate_left(3);
        let d = self.d ^ pad.rotate_right(1);
        let dat = self.dat ^ (pad ^ d >> 8 ^ 1) as u8;
        *self = Self { pad, n: pad | 2, d, dat };
        pad ^ d << 5 ^ pad >> 18 ^ u32::from(dat) << 1
    }

    /// `limit` is not zero.
    fn below(&mut self, limit: u32) -> u32 {
        loop {
            let candidate = self.next() & u32::MAX >> limit.leading_zeros();
            if candidate < limit {
                return candidate;
            }
        }
    }
}

/// A simulated board's clock is the same in each run, and so is this.
fn seed_from_clock(vm: &mut Vm) -> u32 {
    vm.calendar_time().as_nanos() as u32
}

fn generator(vm: &mut Vm) -> &mut Yasmarang {
    let start = vm.machine.clock.start_date();
    vm.modules.random.get_or_insert_with(|| Yasmarang::new(start.as_nanos() as u32))
}

fn from_range(vm: &mut Vm, [start, stop, step]: [i64; 3]) -> Res {
    let count = (stop - start + step - step.signum()).checked_div(step);
    let Some(count @ 1..) = count.and_then(|count| u32::try_from(count).ok()) else {
        return Err(vm.bare_error(types::VALUE_ERROR));
    };
    let place = generator(vm).below(count);
    vm.new_int(start + step * i64::from(place))
}

/// From 0 up to 1, with as many random bits as a float has after its point.
fn fraction(vm: &mut Vm) -> f64 {
    let width = vm.float;
    let mut word = || u64::from(generator(vm).next());
    let (bits, count) = match width {
        FloatWidth::Single => (word(), f32::MANTISSA_DIGITS - 1),
        FloatWidth::Double => (word() << 32 | word(), f64::MANTISSA_DIGITS - 1),
    };
    (bits % (1 << count)) as f64 / (1u64 << count) as f64
}
