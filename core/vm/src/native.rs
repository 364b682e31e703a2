//! Built-in functions, and the tables in which types and modules list their members.

use std::ops::RangeInclusive;

use ferrule_boards::Board;

use crate::objects::table;
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The end of an argument count that has no limit.
pub(crate) const MANY: usize = usize::MAX;

#[derive(Clone, Copy, Default)]
pub(crate) struct Args<'a> {
    pub(crate) positional: &'a [Value],
    /// Names, as QSTR values, and their values.
    pub(crate) keywords: &'a [[Value; 2]],
}

impl<'a> Args<'a> {
    pub(crate) fn of(positional: &'a [Value]) -> Self {
        Self { positional, keywords: &[] }
    }

    /// Without the first `count` positional arguments, such as `self`.
    pub(crate) fn skip(self, count: usize) -> Self {
        Self { positional: self.positional.get(count..).unwrap_or_default(), ..self }
    }

    pub(crate) fn keyword(self, name: Qstr) -> Option<Value> {
        self.keywords.iter().find(|[key, _]| *key == name.into()).map(|&[_, value]| value)
    }

    /// The positional arguments of a callee that takes no keywords.
    #[inline]
    pub(crate) fn only_positional(self, vm: &mut Vm, count: RangeInclusive<usize>) -> Res<&'a [Value]> {
        if !self.keywords.is_empty() {
            return Err(vm.type_error("function doesn't take keyword arguments"));
        }
        self.check_count(vm, count)?;
        Ok(self.positional)
    }

    #[inline]
    pub(crate) fn check_count(self, vm: &mut Vm, count: RangeInclusive<usize>) -> Res<()> {
        let given = self.positional.len();
        if count.contains(&given) { Ok(()) } else { Err(vm.type_error(wrong_count(given, count))) }
    }

    /// Matches the arguments to `names`. The first `required` must be given, and only the first
    /// `positional` may be given by position. What is not given is null.
    pub(crate) fn parse<const N: usize>(
        self,
        vm: &mut Vm,
        names: [Qstr; N],
        required: usize,
        positional: usize,
    ) -> Res<[Value; N]> {
        if self.positional.len() > positional {
            return Err(vm.type_error("extra positional arguments given"));
        }
        let by_name = names.map(|name| self.keyword(name));
        let values =
            std::array::from_fn(|at| self.positional.get(at).copied().or(by_name[at]).unwrap_or_default());
        if let Some(missing) = values[..required].iter().position(|&value| value == Value::NULL) {
            return Err(vm.type_error(format!("'{}' argument required", vm.qstr_text(names[missing]))));
        }
        if by_name[self.positional.len()..].iter().flatten().count() < self.keywords.len() {
            return Err(vm.type_error("extra keyword arguments given"));
        }
        Ok(values)
    }
}

#[cold]
fn wrong_count(given: usize, count: RangeInclusive<usize>) -> String {
    let (min, max) = count.into_inner();
    if min == max {
        format!("function takes {min} positional arguments but {given} were given")
    } else if given < min {
        format!("function missing {} required positional arguments", min - given)
    } else {
        format!("function expected at most {max} arguments, got {given}")
    }
}

/// A built-in function. It may end in a `begin_*` call and return that result as it is.
pub(crate) struct Native {
    /// Counts include `self`, as the board's messages do.
    min: usize,
    max: usize,
    body: Body,
}

enum Body {
    Positional(fn(&mut Vm, &[Value]) -> Res),
    Keywords(fn(&mut Vm, Args<'_>) -> Res),
}

impl Native {
    pub(crate) const fn new(count: RangeInclusive<usize>, body: fn(&mut Vm, &[Value]) -> Res) -> Self {
        Self { min: *count.start(), max: *count.end(), body: Body::Positional(body) }
    }

    pub(crate) const fn with_keywords(
        count: RangeInclusive<usize>,
        body: fn(&mut Vm, Args<'_>) -> Res,
    ) -> Self {
        Self { min: *count.start(), max: *count.end(), body: Body::Keywords(body) }
    }

    #[inline(always)]
    pub(crate) fn call(&self, vm: &mut Vm, args: Args<'_>) -> Res {
        match self.body {
            Body::Positional(body) => {
                let positional = args.only_positional(vm, self.min..=self.max)?;
                body(vm, positional)
            }
            Body::Keywords(body) => {
                args.check_count(vm, self.min..=self.max)?;
                body(vm, args)
            }
        }
    }
}

/// One name in a built-in type or module.
pub(crate) struct Member {
    pub(crate) name: Qstr,
    kind: Kind,
    /// `staticmethod` or `classmethod`, or null.
    wrapper: Value,
    is_on: fn(&Board) -> bool,
}

enum Kind {
    Function(Native),
    Constant(Value),
    Built(fn(&mut Vm) -> Res),
}

impl Member {
    const fn new(name: Qstr, kind: Kind) -> Self {
        Self { name, kind, wrapper: Value::NULL, is_on: |_| true }
    }

    pub(crate) const fn function(
        name: Qstr,
        count: RangeInclusive<usize>,
        body: fn(&mut Vm, &[Value]) -> Res,
    ) -> Self {
        Self::new(name, Kind::Function(Native::new(count, body)))
    }

    /// A function that takes keywords too. `count` is of the positional arguments.
    pub(crate) const fn keywords(
        name: Qstr,
        count: RangeInclusive<usize>,
        body: fn(&mut Vm, Args<'_>) -> Res,
    ) -> Self {
        Self::new(name, Kind::Function(Native::with_keywords(count, body)))
    }

    pub(crate) const fn constant(name: Qstr, value: Value) -> Self {
        Self::new(name, Kind::Constant(value))
    }

    /// An object that `build` makes, outside the heap, when its owner is first used.
    pub(crate) const fn built(name: Qstr, build: fn(&mut Vm) -> Res) -> Self {
        Self::new(name, Kind::Built(build))
    }

    pub(crate) const fn static_method(self) -> Self {
        Self { wrapper: types::STATIC_METHOD, ..self }
    }

    pub(crate) const fn class_method(self) -> Self {
        Self { wrapper: types::CLASS_METHOD, ..self }
    }

    pub(crate) const fn only_on(self, is_on: fn(&Board) -> bool) -> Self {
        Self { is_on, ..self }
    }
}

/// Groups of members, so that types can share some.
pub(crate) type Members = &'static [&'static [Member]];

/// Whether one of `members` has this name on the board.
pub(crate) fn lists(members: Members, board: &Board, name: Qstr) -> bool {
    members.iter().copied().flatten().any(|member| member.name == name && (member.is_on)(board))
}

impl Vm {
    fn new_native(&mut self, native: &'static Native) -> Res {
        let object = self.new_object([types::BUILT_IN_FUNCTION, Value(self.natives.len() as u32)])?;
        self.natives.push(native);
        Ok(object)
    }

    /// The type that a program sees. The board has one for each small, fixed count of a built-in's arguments.
    #[inline]
    pub(crate) fn shown_type(&self, value: Value) -> Value {
        const BY_COUNT: [Value; 4] =
            [types::FUNCTION_OF_0, types::FUNCTION_OF_1, types::FUNCTION_OF_2, types::FUNCTION_OF_3];
        let of_type = self.type_of(value);
        if of_type != types::BUILT_IN_FUNCTION {
            return of_type;
        }
        match self.natives.get(self.mem.word(value, 1) as usize) {
            Some(&&Native { min: count @ 0..4, max, body: Body::Positional(_) }) if count == max => {
                BY_COUNT[count]
            }
            _ => of_type,
        }
    }

    /// The function object of a `static` native that no table lists.
    pub(crate) fn native_object(&mut self, native: &'static Native) -> Res {
        let key = std::ptr::from_ref(native).addr();
        if let Some(&object) = self.rom.functions.get(&key) {
            return Ok(object);
        }
        let object = self.in_rom(|vm| vm.new_native(native))?;
        self.rom.functions.insert(key, object);
        Ok(object)
    }

    /// Calls an object whose type is `BUILT_IN_FUNCTION`.
    #[inline(always)]
    pub(crate) fn call_native(&mut self, function: Value, args: Args<'_>) -> Res {
        match self.natives.get(self.mem.word(function, 1) as usize) {
            Some(native) => native.call(self, args),
            None => Err(self.corrupt()),
        }
    }

    /// A read-only dict, outside the heap, of `first` and then the members that this board has.
    pub(crate) fn build_members(&mut self, first: &[[Value; 2]], members: Members, lacked: &[Qstr]) -> Res {
        self.in_rom(|vm| {
            let mut entries = first.to_vec();
            let is_there = |member: &&Member| (member.is_on)(vm.board) && !lacked.contains(&member.name);
            for member in Vec::from_iter(members.iter().copied().flatten().filter(is_there)) {
                let mut value = match &member.kind {
                    Kind::Function(native) => vm.new_native(native)?,
                    Kind::Constant(value) => *value,
                    Kind::Built(build) => build(vm)?,
                };
                if member.wrapper != Value::NULL {
                    value = vm.new_object([member.wrapper, value])?;
                }
                entries.push([member.name.into(), value]);
            }
            table::new_fixed(vm, &entries)
        })
    }
}
