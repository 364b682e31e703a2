//! Calling any value.

use smallvec::SmallVec;

use super::{Attribute, Target};
use crate::native::Args;
use crate::objects::table;
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) type Arguments = SmallVec<[Value; 12]>;

/// Built-ins can call each other without end and with no frame between them, as in `__len__ = len`.
const MAX_BUILT_IN_CALLS: u32 = 8192;

impl Vm {
    #[inline]
    pub(crate) fn begin_call(&mut self, callee: Value, args: Args<'_>) -> Res {
        match self.type_of(callee) {
            types::FUNCTION => self.enter_function(callee, args),
            _ if self.frames.built_in_calls == MAX_BUILT_IN_CALLS => Err(self.too_deep()),
            of_type => {
                self.frames.built_in_calls += 1;
                let started = match of_type {
                    types::BUILT_IN_FUNCTION => self.call_native(callee, args),
                    _ => self.begin_call_other(callee, args),
                };
                self.frames.built_in_calls -= 1;
                started
            }
        }
    }

    fn begin_call_other(&mut self, callee: Value, args: Args<'_>) -> Res {
        match self.target(callee, q!(__call__), |slots| slots.call)? {
            Target::Method(method) => {
                self.nested(|vm| vm.begin_call_with(method.value, method.receivers(), args))
            }
            Target::Slot(call, this) => call(self, this, args),
            Target::Missing => {
                Err(self.type_error(format!("'{}' object isn't callable", self.type_name(callee))))
            }
        }
    }

    /// Lends `work` the `count` values that `value` gives. Copying word by word is quickest here, since
    /// a wide read of words that were just written one at a time stalls.
    #[inline(always)]
    pub(crate) fn with_values(
        &mut self,
        count: usize,
        value: impl Fn(&Self, usize) -> Value,
        work: impl FnOnce(&mut Self, &[Value]) -> Res,
    ) -> Res {
        let (mut few, mut many) = ([Value::NULL; 12], Vec::new());
        let values = few.get_mut(..count).unwrap_or_else(|| {
            many.resize(count, Value::NULL);
            &mut many
        });
        values.iter_mut().enumerate().for_each(|(place, slot)| *slot = value(self, place));
        work(self, values)
    }

    /// Calls with `first` before the other arguments.
    #[inline]
    pub(crate) fn begin_call_with(&mut self, callee: Value, first: &[Value], args: Args<'_>) -> Res {
        let argument = |_: &Self, place: usize| {
            *first.get(place).unwrap_or_else(|| &args.positional[place - first.len()])
        };
        self.with_values(first.len() + args.positional.len(), argument, |vm, positional| {
            vm.begin_call(callee, Args { positional, ..args })
        })
    }

    #[inline]
    pub(crate) fn begin_call_attribute(&mut self, method: Attribute, args: &[Value]) -> Res {
        self.begin_call_with(method.value, method.receivers(), Args::of(args))
    }

    pub(crate) fn call(&mut self, callee: Value, args: &[Value]) -> Res {
        let started = self.begin_call(callee, Args::of(args));
        self.finish(started)
    }

    pub(crate) fn call_attribute(&mut self, method: Attribute, args: &[Value]) -> Res {
        let started = self.begin_call_attribute(method, args);
        self.finish(started)
    }

    pub(crate) fn call_method(&mut self, object: Value, name: Qstr, args: &[Value]) -> Res {
        let method = self.method(object, name)?;
        self.call_attribute(method, args)
    }

    pub(crate) fn is_callable(&mut self, value: Value) -> Res<bool> {
        Ok(!matches!(self.target(value, q!(__call__), |slots| slots.call)?, Target::Missing))
    }

    /// Calls with `*` and `**` arguments. Bits of `starred` mark the former, and null names the latter.
    pub(crate) fn begin_spread_call(&mut self, callee: Attribute, args: Args<'_>, starred: u32) -> Res {
        let mut positional = Arguments::from_slice(callee.receivers());
        for (place, &argument) in (0u32..).zip(args.positional) {
            if starred.checked_shr(place).is_some_and(|bits| bits & 1 != 0) {
                positional.extend(self.collect_items(argument)?);
            } else {
                positional.push(argument);
            }
        }
        let mut keywords = Vec::new();
        for &[name, argument] in args.keywords {
            if name != Value::NULL {
                keywords.push([name, argument]);
            } else if self.is_object(argument, types::DICT) {
                let mut place = 0;
                while let Some(entry) = table::map(argument).next_entry(self, &mut place) {
                    keywords.push([self.to_name(entry.key(self))?.into(), self.keep(entry.value(self))]);
                }
            } else {
                let keys = self.call_method(argument, q!(keys), &[])?;
                for key in self.collect_items(keys)? {
                    let name = self.to_name(key)?.into();
                    keywords.push([name, self.call_method(argument, q!(__getitem__), &[name])?]);
                }
            }
        }
        self.begin_call(callee.value, Args { positional: &positional, keywords: &keywords })
    }
}
