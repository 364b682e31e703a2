//! Generators and coroutines. As on the board the object holds the function's registers, so
//! resuming copies nothing.

use std::io::Write;

use crate::native::{Args, Member};
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// `None`, an exception from `pend_throw`, or null while the generator runs.
pub(crate) const PENDING_THROW: u8 = 1;
/// Kept where a function has it.
const CODE_ID: u8 = super::function::CODE_ID;
/// The op at which it is suspended as a small int, or `FRESH` or `FINISHED`.
pub(crate) const POSITION: u8 = 3;
/// While it is suspended: the register for what is sent in, and what the code so far cost the budget.
pub(crate) const SENT_TO: u8 = 4;
pub(crate) const COST: u8 = 5;
pub(crate) const HEADER_BYTES: u32 = 28;

pub(crate) const FRESH: Value = Value::NONE;
pub(crate) const FINISHED: Value = Value::FALSE;

pub(crate) const GENERATOR: TypeDef = TypeDef {
    print: Some(print),
    next: Some(|vm, generator| vm.begin_resume(generator, Value::NONE, Value::NULL)),
    members: &[&[
        Member::function(q!(close), 1..=1, close),
        Member::function(q!(send), 2..=2, send),
        Member::function(q!(throw), 2..=4, throw),
        Member::function(q!(pend_throw), 2..=2, pend_throw),
    ]],
    ..TypeDef::named(q!(generator))
};

fn print(vm: &mut Vm, out: &mut Vec<u8>, generator: Value, _: Style) -> Res<()> {
    let name = vm.code_of(generator)?.name;
    _ = write!(out, "<generator object '{}' at {:x}>", vm.qstr_text(name), generator.0);
    Ok(())
}

fn send(vm: &mut Vm, args: &[Value]) -> Res {
    let started = vm.begin_resume(args[0], args[1], Value::NULL);
    vm.stop_at_end(started)
}

fn throw(vm: &mut Vm, args: &[Value]) -> Res {
    let thrown = args.get(2).and_then(|value| value.given()).unwrap_or(args[1]);
    let started = vm.begin_resume(args[0], Value::NONE, thrown);
    vm.stop_at_end(started)
}

fn close(vm: &mut Vm, args: &[Value]) -> Res {
    let started = vm.begin_resume(args[0], Value::NONE, vm.rom.generator_exit);
    vm.finally(started, [], |vm, result, _| match result {
        Ok(Value::DONE) => Ok(Value::NONE),
        Ok(_) => Err(vm.error(types::RUNTIME_ERROR, "generator ignored GeneratorExit")),
        Err(raised) if vm.is_instance(raised.0, types::GENERATOR_EXIT) => Ok(Value::NONE),
        Err(raised) => Err(raised),
    })
}

fn pend_throw(vm: &mut Vm, args: &[Value]) -> Res {
    let before = vm.pending_throw(args[0])?;
    vm.mem.set_field(args[0], PENDING_THROW, args[1]);
    Ok(before)
}

impl Vm {
    pub(crate) fn new_generator(&mut self, function: Value, args: Args<'_>) -> Res {
        let code = self.code_of(function)?;
        let generator =
            self.alloc((HEADER_BYTES + code.state_bytes.max(code.body.register_count * 4)) as usize)?;
        let (id, unused) = (self.mem.field(function, CODE_ID), Value::NONE);
        // The function keeps the code alive.
        self.mem.write(generator, [types::GENERATOR, Value::NONE, id, FRESH, unused, unused, function]);
        self.bind_arguments(&code, function, args, generator + HEADER_BYTES)?;
        Ok(Value(generator))
    }

    fn pending_throw(&mut self, generator: Value) -> Res {
        self.mem
            .field(generator, PENDING_THROW)
            .present()
            .ok_or_else(|| self.value_error("generator already executing"))
    }

    /// Sends a value in, or raises `thrown` inside unless that is null. Gives what it yields, or `DONE`.
    pub(crate) fn begin_resume(&mut self, generator: Value, sent: Value, thrown: Value) -> Res {
        let position = self.mem.field(generator, POSITION);
        if position == FINISHED {
            self.returned = Value::NONE;
            return Ok(Value::DONE);
        }
        let thrown = self.pending_throw(generator)?.given().unwrap_or(thrown);
        if position == FRESH && sent != Value::NONE {
            return Err(self.type_error("can't send non-None value to a just-started generator"));
        }
        if position == FRESH && thrown != Value::NULL {
            return self.throw_before_start(generator, thrown);
        }
        self.enter_generator(generator, (thrown == Value::NULL).then_some(sent))?;
        self.thrown = thrown;
        self.signal(Value::PENDING)
    }

    /// It has not entered even a `try` or a `yield from` with which it begins.
    #[cold]
    fn throw_before_start(&mut self, generator: Value, thrown: Value) -> Res {
        let code = self.code_of(generator)?;
        let raised = self.to_raised(thrown);
        self.keep(raised.0);
        self.add_traceback(raised.0, code.file, code.body.places[0].line, code.name.into());
        self.end_generator(generator, Err(raised))
    }

    /// What resuming gives when the generator's frame ends with `result`.
    pub(crate) fn end_generator(&mut self, generator: Value, result: Res) -> Res {
        self.mem.set_field(generator, PENDING_THROW, Value::NONE);
        self.mem.set_field(generator, POSITION, FINISHED);
        match result {
            Ok(value) => {
                self.returned = value;
                Ok(Value::DONE)
            }
            Err(raised) => Err(self.unless_stop_iteration(raised)),
        }
    }

    fn unless_stop_iteration(&mut self, raised: Raised) -> Raised {
        if self.is_instance(raised.0, types::STOP_ITERATION) {
            return self.error(types::RUNTIME_ERROR, "generator raised StopIteration");
        }
        raised
    }

    /// One step of `yield from`: gives what `inner` yields, or `DONE`.
    pub(crate) fn begin_delegate(&mut self, inner: Value, sent: Value) -> Res {
        if self.is_object(inner, types::GENERATOR) {
            return self.begin_resume(inner, sent, Value::NULL);
        }
        let is_iterator =
            self.slots_of(inner).next.is_some() || self.find_attribute(inner, q!(__next__))?.is_some();
        let started = if sent == Value::NONE && is_iterator {
            self.begin_next(inner)
        } else {
            self.method(inner, q!(send)).and_then(|send| self.begin_call_attribute(send, &[sent]))
        };
        self.end_at_stop_iteration(started)
    }

    /// Passes an exception on to the iterator of a `yield from`.
    pub(crate) fn begin_delegate_throw(&mut self, inner: Value, thrown: Value) -> Res {
        let closes = thrown == types::GENERATOR_EXIT || self.is_instance(thrown, types::GENERATOR_EXIT);
        let started = if self.is_object(inner, types::GENERATOR) {
            self.begin_resume(inner, Value::NONE, thrown)
        } else {
            match self.find_attribute(inner, if closes { q!(close) } else { q!(throw) })? {
                Some(close) if closes => self.call_attribute(close, &[]).map(|_| Value::DONE),
                Some(throw) => {
                    let started = self.begin_call_attribute(throw, &[thrown]);
                    self.end_at_stop_iteration(started)
                }
                None => {
                    let raised = self.to_raised(thrown);
                    Err(self.unless_stop_iteration(raised))
                }
            }
        };
        if !closes {
            return started;
        }
        self.and_then(started, [thrown], |vm, item, [thrown, ..]| match item {
            Value::DONE => Err(vm.to_raised(thrown)),
            item => Ok(item),
        })
    }
}
