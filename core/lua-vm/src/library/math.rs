//! `math`

use std::f64::consts::PI;

use crate::native::Entry;
use crate::number::{self, truncate};
use crate::value::Value;
use crate::vm::{Res, Vm};

macro_rules! unary {
    ($name:literal, $function:expr) => {
        Entry(
            $name,
            |vm| vm.number_arg(1).and_then(|x| vm.give($function(x))),
            Some(|_, args| Some($function(args.first()?.number()?).into())),
        )
    };
}

macro_rules! binary {
    ($name:literal, $function:expr) => {
        Entry(
            $name,
            |vm| {
                // A C compiler reads the second argument first.
                let (y, x) = (vm.number_arg(2)?, vm.number_arg(1)?);
                vm.give($function(x, y))
            },
            Some(|_, args| Some($function(args.first()?.number()?, args.get(1)?.number()?).into())),
        )
    };
}

macro_rules! extreme {
    ($name:literal, $beats:tt) => {
        Entry(
            $name,
            |vm| {
                let mut best = vm.number_arg(1)?;
                for position in 2..=vm.args().len() {
                    best = Some(vm.number_arg(position)?).filter(|&next| next $beats best).unwrap_or(best);
                }
                vm.give(best)
            },
            Some(|_, args| {
                let &[first, second] = args else { return None };
                Some(if second.number()? $beats first.number()? { second } else { first })
            }),
        )
    };
}

const FUNCTIONS: &[Entry] = &[
    unary!("abs", f64::abs),
    unary!("acos", f64::acos),
    unary!("asin", f64::asin),
    binary!("atan2", f64::atan2),
    unary!("atan", f64::atan),
    unary!("ceil", |x: f64| -number::floor(-x)),
    unary!("cosh", f64::cosh),
    unary!("cos", f64::cos),
    unary!("deg", |x: f64| x / (PI / 180.0)),
    unary!("exp", f64::exp),
    unary!("floor", number::floor),
    binary!("fmod", |x: f64, y: f64| x % y),
    Entry("frexp", frexp, None),
    binary!("ldexp", |x, y| libm::scalbn(x, truncate(y) as i32)),
    unary!("log10", f64::log10),
    unary!("log", f64::ln),
    extreme!("max", >),
    extreme!("min", <),
    Entry("modf", modf, None),
    binary!("pow", number::power),
    unary!("rad", |x: f64| x * (PI / 180.0)),
    Entry("random", random, Some(quick_random)),
    Entry("randomseed", random_seed, None),
    unary!("sinh", f64::sinh),
    unary!("sin", f64::sin),
    unary!("sqrt", f64::sqrt),
    unary!("tanh", f64::tanh),
    unary!("tan", f64::tan),
];

pub(super) fn open(vm: &mut Vm) {
    let math = vm.add_library("math", FUNCTIONS);
    vm.set_field(math, "pi", PI);
    vm.set_field(math, "huge", f64::INFINITY);
    let fmod = vm.field(math, "fmod");
    vm.set_field(math, "mod", fmod);
}

fn frexp(vm: &mut Vm) -> Res<usize> {
    let (fraction, exponent) = libm::frexp(vm.number_arg(1)?);
    vm.give_all(&[fraction.into(), exponent.into()])
}

fn modf(vm: &mut Vm) -> Res<usize> {
    let (fraction, whole) = libm::modf(vm.number_arg(1)?);
    vm.give_all(&[whole.into(), fraction.into()])
}

/// The numbers of the GNU C library's `rand`: each is the sum of the 3rd and the 31st before it.
pub(crate) struct Random {
    recent: [u32; 32],
    count: usize,
}

impl Default for Random {
    fn default() -> Self {
        Self::new(1)
    }
}

impl Random {
    const MAX: u32 = i32::MAX as u32;

    pub(crate) fn new(seed: u32) -> Self {
        let mut random = Self { recent: [0; 32], count: 34 };
        let next = |&word: &i64| Some((word * 16807).rem_euclid(Self::MAX.into()));
        let start = Vec::from_iter(std::iter::successors(Some(i64::from(seed.max(1) as i32)), next).take(31));
        (3..34).for_each(|index| random.recent[index % 32] = start[index % 31] as u32);
        (0..310).for_each(|_| _ = random.next());
        random
    }

    /// 31 bits.
    pub(crate) fn next(&mut self) -> u32 {
        let word = self.recent[(self.count + 29) % 32].wrapping_add(self.recent[(self.count + 1) % 32]);
        self.recent[self.count % 32] = word;
        self.count = (self.count + 1) % 32;
        word >> 1
    }

    fn fraction(&mut self) -> f64 {
        f64::from(self.next() % Self::MAX) / f64::from(Self::MAX)
    }
}

fn between(fraction: f64, low: i32, high: i32) -> f64 {
    number::floor(fraction * f64::from(high.wrapping_sub(low).wrapping_add(1))) + f64::from(low)
}

fn quick_random(vm: &mut Vm, args: &[Value]) -> Option<Value> {
    let int = |value: Value| value.number().map(|number| truncate(number) as i32);
    let (low, high) = match *args {
        [] => return Some(vm.library.random.fraction().into()),
        [high] => (1, int(high)?),
        [low, high] => (int(low)?, int(high)?),
        _ => return None,
    };
    (low <= high).then(|| between(vm.library.random.fraction(), low, high).into())
}

fn random(vm: &mut Vm) -> Res<usize> {
    let (fraction, count) = (vm.library.random.fraction(), vm.args().len());
    let (low, high) = match count {
        0 => return vm.give(fraction),
        1 => (1, vm.int_arg(1)?),
        2 => (vm.int_arg(1)?, vm.int_arg(2)?),
        _ => return Err(vm.error("wrong number of arguments")),
    };
    if low > high {
        return Err(vm.argument_error(count, "interval is empty"));
    }
    vm.give(between(fraction, low, high))
}

fn random_seed(vm: &mut Vm) -> Res<usize> {
    vm.library.random = Random::new(vm.int_arg(1)? as u32);
    Ok(0)
}
