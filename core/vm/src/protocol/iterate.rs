//! Getting iterators and stepping them.

use std::ops::ControlFlow;

use super::Target;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// A new iterator.
pub(crate) enum Started {
    /// The words of one that has yet to be given a place.
    Words([Value; 4]),
    /// May be `PENDING`.
    Object(Value),
}

impl Vm {
    #[inline]
    pub(crate) fn start_iterating(&mut self, iterable: Value) -> Res<Started> {
        let slot =
            |slots: &types::TypeDef| (slots.next.is_some() || slots.iter.is_some()).then_some(slots.iter);
        match self.target(iterable, q!(__iter__), slot)? {
            Target::Method(method) => self.begin_call_attribute(method, &[]).map(Started::Object),
            Target::Slot(Some(iter), this) => Ok(Started::Words(iter(self, this))),
            Target::Slot(None, this) => Ok(Started::Object(this)),
            Target::Missing => match self.find_attribute(iterable, q!(__getitem__))? {
                Some(get) => {
                    Ok(Started::Words([types::INDEXING_ITERATOR, get.value, get.receiver, Value::small(0)]))
                }
                None => Err(self.type_error(format!("'{}' object isn't iterable", self.type_name(iterable)))),
            },
        }
    }

    /// `iter(iterable)`.
    pub(crate) fn begin_new_iterator(&mut self, iterable: Value) -> Res {
        match self.start_iterating(iterable)? {
            Started::Words(words) => self.new_object(words),
            Started::Object(iterator) => Ok(iterator),
        }
    }

    pub(crate) fn new_iterator(&mut self, iterable: Value) -> Res {
        let started = self.begin_new_iterator(iterable);
        self.finish(started)
    }

    /// The next item, or `DONE` with the generator's or `StopIteration`'s value in `returned`.
    #[inline]
    pub(crate) fn begin_next(&mut self, iterator: Value) -> Res {
        self.returned = Value::NONE;
        if let Some(next) = self.slots_of(iterator).next {
            return next(self, iterator);
        }
        let Some(next) = self.find_attribute(iterator, q!(__next__))? else {
            return Err(self.type_error(format!("'{}' object isn't an iterator", self.type_name(iterator))));
        };
        let started = self.begin_call_attribute(next, &[]);
        self.end_at_stop_iteration(started)
    }

    /// Turns a `StopIteration` from `started` into `DONE`.
    pub(crate) fn end_at_stop_iteration(&mut self, started: Res) -> Res {
        self.finally(started, [], |vm, result, _| match result {
            Err(raised) if vm.is_instance(raised.0, types::STOP_ITERATION) => {
                vm.returned = vm.exception_value(raised.0);
                Ok(Value::DONE)
            }
            result => result,
        })
    }

    /// Turns `DONE` from `started` into a `StopIteration`.
    pub(crate) fn stop_at_end(&mut self, started: Res) -> Res {
        self.and_then(
            started,
            [],
            |vm, item, _| if item == Value::DONE { Err(vm.stop_iteration()) } else { Ok(item) },
        )
    }

    /// `next(iterator)`.
    pub(crate) fn begin_next_or_stop(&mut self, iterator: Value) -> Res {
        if self.is_class_instance(iterator)
            && let Some(next) = self.find_attribute(iterator, q!(__next__))?
        {
            return self.begin_call_attribute(next, &[]);
        }
        let started = self.begin_next(iterator);
        self.stop_at_end(started)
    }

    fn stop_iteration(&mut self) -> Raised {
        let value = self.returned.given();
        Raised(self.new_exception(types::STOP_ITERATION, value.as_slice()))
    }

    #[inline]
    pub(crate) fn next(&mut self, iterator: Value) -> Res<Option<Value>> {
        self.tick()?;
        if !self.is_object(iterator, types::GENERATOR)
            && let Some(item) = self.quick_next_of(iterator)
        {
            return Ok(Some(self.keep(item)));
        }
        let item = self.nested(|vm| {
            let started = vm.begin_next(iterator);
            vm.finish(started)
        })?;
        Ok((item != Value::DONE).then_some(item))
    }

    /// Lends `work` an iterator that, as on the board, takes no heap.
    #[inline]
    pub(crate) fn with_iterator<T>(
        &mut self,
        iterable: Value,
        work: impl FnOnce(&mut Self, Value) -> Res<T>,
    ) -> Res<T> {
        match self.start_iterating(iterable)? {
            Started::Words(words) => self.with_stack_object(words, work),
            Started::Object(iterator) => {
                let iterator = self.finish(Ok(iterator))?;
                work(self, iterator)
            }
        }
    }

    /// Feeds each item and the last turn's value to `step`. Only that value outlives a turn.
    #[inline]
    pub(crate) fn try_fold(
        &mut self,
        iterable: Value,
        first: Value,
        mut step: impl FnMut(&mut Self, Value, Value) -> Res<ControlFlow<Value, Value>>,
    ) -> Res {
        let last = self.with_iterator(iterable, |vm, iterator| {
            let mut carried = first;
            loop {
                let flow = vm.scoped(|vm| {
                    vm.keep(carried);
                    vm.next(iterator)?.map_or(Ok(ControlFlow::Break(carried)), |item| step(vm, carried, item))
                })?;
                match flow {
                    ControlFlow::Continue(value) => carried = value,
                    ControlFlow::Break(value) => return Ok(value),
                }
            }
        })?;
        Ok(self.keep(last))
    }

    /// An item lives only for its turn, unless `visit` stores it in the heap.
    #[inline]
    pub(crate) fn for_each(
        &mut self,
        iterable: Value,
        mut visit: impl FnMut(&mut Self, Value) -> Res<()>,
    ) -> Res<()> {
        self.try_fold(iterable, Value::NONE, |vm, none, item| {
            visit(vm, item).map(|()| ControlFlow::Continue(none))
        })
        .map(drop)
    }

    /// Whether any item passes `test`. It stops at the first.
    pub(crate) fn any_item(
        &mut self,
        iterable: Value,
        mut test: impl FnMut(&mut Self, Value) -> Res<bool>,
    ) -> Res<bool> {
        let found = self.try_fold(iterable, Value::FALSE, |vm, no, item| {
            Ok(if test(vm, item)? { ControlFlow::Break(Value::TRUE) } else { ControlFlow::Continue(no) })
        });
        Ok(found? == Value::TRUE)
    }

    /// All the items, kept alive, but no more than the heap could hold in a list.
    pub(crate) fn collect_items(&mut self, iterable: Value) -> Res<Vec<Value>> {
        if let Some(items) = self.items_of(iterable) {
            let values = items.values(self).to_vec();
            values.iter().for_each(|&value| _ = self.keep(value));
            return Ok(values);
        }
        self.with_iterator(iterable, |vm, iterator| {
            let mut values = Vec::new();
            while let Some(item) = vm.next(iterator)? {
                values.push(item);
                if values.len() * 4 > vm.heap.total_bytes() {
                    return Err(vm.out_of_memory(values.len() * 4));
                }
            }
            Ok(values)
        })
    }
}
