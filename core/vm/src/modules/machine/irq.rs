//! Between the interpreter and the hardware: keeps the two at the same time, and runs interrupt handlers.

use std::time::Duration;

use ferrule_machine::{Host, Interrupt, Machine, Source};

use super::ports::{is_esp8266, is_stm32};
use super::{pin, uart};
use crate::modules::errno::ENOMEM;
use crate::native::Member;
use crate::types::{self, TypeDef};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

// The fields of an `irq` object. A `Timer` has the first three too.
/// What the handler is called with.
pub(crate) const PARENT: u8 = 1;
pub(crate) const HANDLER: u8 = 2;
pub(crate) const IS_HARD: u8 = 3;
const FLAGS: u8 = 4;
pub(crate) const TRIGGER: u8 = 5;

/// What it takes the board to enter and leave an interrupt, in the units of `clock`.
const ENTRY_COST: i32 = 100;

/// From this length on, a wait for the hardware takes real time as a sleep does.
const REAL_WAIT: Duration = Duration::from_millis(1);

pub(crate) const IRQ: TypeDef = TypeDef {
    call: Some(|vm, this, args| {
        args.only_positional(vm, 0..=0)?;
        let source = vm.source_of(this).ok_or_else(|| vm.corrupt())?;
        vm.call_handler(source, this).map(|()| Value::NONE)
    }),
    members: &[&[
        Member::function(q!(flags), 1..=1, |vm, args| vm.new_int(vm.mem.word(args[0], FLAGS).into()))
            .only_on(|board| !is_esp8266(board)),
        Member::function(q!(trigger), 1..=2, |vm, args| {
            let source = vm.source_of(args[0]).ok_or_else(|| vm.corrupt())?;
            let before = vm.mem.word(args[0], TRIGGER);
            if let Some(&trigger) = args.get(1) {
                let trigger = vm.to_int(trigger)? as u32;
                vm.set_trigger(source, args[0], trigger)?;
            }
            vm.new_int(before.into())
        }),
    ]],
    ..TypeDef::named(q!(irq))
};

#[derive(Clone, Default)]
pub(crate) struct Handlers {
    /// The `irq` object or the `Timer` of each source that has one.
    objects: Vec<(Source, Value)>,
    /// While a hard handler runs, other interrupts wait.
    pub(crate) is_serving: bool,
    /// Counts interrupts, for the sleeps that one ends.
    pub(super) served: u32,
}

impl Handlers {
    /// Keeps interrupts waiting, or lets them in. Gives what held before.
    pub(crate) fn hold(&mut self, holds: bool) -> bool {
        std::mem::replace(&mut self.is_serving, holds)
    }

    pub(crate) fn add_roots(&self, roots: &mut Vec<Value>) {
        roots.extend(self.objects.iter().map(|&(_, object)| object));
    }

    pub(crate) fn of(&self, source: Source) -> Option<Value> {
        self.objects.iter().find(|(known, _)| *known == source).map(|&(_, object)| object)
    }

    pub(super) fn set(&mut self, source: Source, object: Option<Value>) {
        self.objects.retain(|(known, _)| *known != source);
        self.objects.extend(object.map(|object| (source, object)));
    }
}

impl Vm {
    /// The way for a built-in to use the hardware: at the program's time. A hard handler of an
    /// interrupt that `work` causes has run when this returns.
    pub(crate) fn with_hardware<T>(&mut self, work: impl FnOnce(&mut Machine, &mut dyn Host) -> T) -> Res<T> {
        self.advance_hardware();
        let planned = self.next_hardware_event();
        let result = work(&mut self.machine, self.host.as_mut());
        let next = self.next_hardware_event();
        if next != planned || next.is_some_and(|time| time <= self.machine.now()) {
            self.serve_hardware()?;
            self.shorten_slice();
        }
        Ok(result)
    }

    /// A time since the run began. Slices and sleeps end there.
    #[inline]
    pub(crate) fn next_hardware_event(&self) -> Option<Duration> {
        self.machine.next_event(!self.modules.handlers.is_serving)
    }

    pub(crate) fn advance_hardware(&mut self) {
        let now = self.uptime();
        self.machine.advance(self.host.as_mut(), now);
    }

    /// Brings the hardware up to date, runs the hard handlers that are due, and schedules the soft ones.
    pub(crate) fn serve_hardware(&mut self) -> Res<()> {
        if self.next_hardware_event().is_none() {
            return Ok(());
        }
        self.advance_hardware();
        if self.machine.is_resetting {
            return Err(Raised::HALT);
        }
        while !self.modules.handlers.is_serving
            && let Some(Interrupt { source, events }) = self.machine.take_interrupt()
        {
            let Some(object) = self.modules.handlers.of(source) else { continue };
            self.modules.handlers.served = self.modules.handlers.served.wrapping_add(1);
            match source {
                Source::Timer(id) if !self.machine.timers.is_running(id) => {
                    self.modules.handlers.set(source, None);
                }
                Source::Timer(_) => {}
                Source::Uart(_) => self.mem.set_word(object, FLAGS, uart::to_flags(self.board, events)),
                _ => self.mem.set_field(object, FLAGS, Value(events)),
            }
            self.scoped(|vm| {
                vm.keep(object);
                vm.call_handler(source, object)
            })?;
            self.charge(ENTRY_COST)?;
            // A level interrupts for as long as it lasts, so time must go on.
            if matches!(source, Source::Pin(_)) {
                self.advance_hardware();
                if self.machine.is_resetting {
                    return Err(Raised::HALT);
                }
            }
        }
        Ok(())
    }

    /// The time that a built-in spends on the hardware. Hard handlers run meanwhile, and soft ones wait.
    pub(crate) fn busy_wait(&mut self, duration: Duration) -> Res<()> {
        let until = self.uptime().saturating_add(duration);
        let long_wait = self.enter_long_wait();
        loop {
            self.turn_long_wait(long_wait);
            self.poll()?;
            self.serve_hardware()?;
            let now = self.uptime();
            if now >= until {
                self.shorten_slice();
                return Ok(());
            }
            let step = self.next_hardware_event().map_or(until, |event| event.min(until)).saturating_sub(now);
            if duration < REAL_WAIT {
                self.machine.clock.compute(step);
            } else {
                self.pass_time(step)?;
            }
        }
    }

    /// For work whose timing no handler may stretch.
    pub(super) fn without_interrupts<T>(&mut self, work: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let was_masked = std::mem::replace(&mut self.machine.interrupts.masked, true);
        let result = work(self);
        if let Err(raised) = result {
            self.keep(raised.0);
        }
        self.with_hardware(|machine, _| machine.interrupts.masked = was_masked)?;
        self.shorten_slice();
        result
    }

    /// A soft handler is lost if the scheduler's queue is full. A hard one that raises is not called again.
    fn call_handler(&mut self, source: Source, object: Value) -> Res<()> {
        let [parent, handler, is_hard] = [PARENT, HANDLER, IS_HARD].map(|at| self.mem.field(object, at));
        if handler == Value::NONE {
            return Ok(());
        }
        if is_hard != Value::TRUE {
            self.schedule(handler, parent);
            return Ok(());
        }
        let was_serving = std::mem::replace(&mut self.modules.handlers.is_serving, true);
        let succeeded = self.call_hard_handler(handler, parent);
        self.modules.handlers.is_serving = was_serving;
        if !succeeded? && self.modules.handlers.of(source) == Some(object) {
            if let Source::Timer(id) = source {
                self.machine.timers.cancel(id);
                self.modules.handlers.set(source, None);
            } else {
                self.mem.set_field(object, HANDLER, Value::NONE);
                self.set_trigger(source, object, 0)?;
            }
        }
        Ok(())
    }

    /// Has the handler of a timer's object called at a time since the run began, and then once in each period.
    pub(crate) fn start_alarm(&mut self, object: Value, due: Duration, period: Option<Duration>) -> Res<()> {
        self.stop_alarm(object);
        let id = self.machine.timers.start(due, period).ok_or_else(|| self.errno_error(ENOMEM))?;
        self.modules.handlers.set(Source::Timer(id), Some(object));
        self.shorten_slice();
        Ok(())
    }

    pub(crate) fn stop_alarm(&mut self, object: Value) {
        if let Some(source @ Source::Timer(id)) = self.source_of(object) {
            self.machine.timers.cancel(id);
            self.modules.handlers.set(source, None);
        }
    }

    pub(super) fn alarm_due(&self, object: Value) -> Option<Duration> {
        let Source::Timer(id) = self.source_of(object)? else { return None };
        self.machine.timers.due(id)
    }

    pub(super) fn source_of(&self, object: Value) -> Option<Source> {
        self.modules.handlers.objects.iter().find(|(_, known)| *known == object).map(|&(source, _)| source)
    }

    /// The function that a source's interrupts call, and whether it is a hard handler.
    pub(crate) fn handler_for(&self, source: Source) -> Option<(Value, bool)> {
        let object = self.modules.handlers.of(source)?;
        Some((self.mem.field(object, HANDLER).given()?, self.mem.field(object, IS_HARD) == Value::TRUE))
    }

    /// The one `irq` object of a source. Its handler is called with `parent`.
    pub(crate) fn irq_object(&mut self, source: Source, parent: Value) -> Res {
        if let Some(object) = self.modules.handlers.of(source) {
            return Ok(object);
        }
        let object = self.new_object([types::IRQ, parent, Value::NONE, Value::FALSE, Value(0), Value(0)])?;
        self.modules.handlers.set(source, Some(object));
        Ok(object)
    }

    /// Has `handler` called for the events in `trigger`, or for none if it is `None`.
    pub(crate) fn set_handler(&mut self, irq: Value, handler: Value, trigger: u32, is_hard: bool) -> Res<()> {
        let source = self.source_of(irq).ok_or_else(|| self.corrupt())?;
        self.mem.set_field(irq, HANDLER, handler);
        self.mem.set_field(irq, IS_HARD, is_hard.into());
        self.set_trigger(source, irq, trigger)
    }

    /// `trigger` is in the port's own terms.
    pub(crate) fn set_trigger(&mut self, source: Source, irq: Value, trigger: u32) -> Res<()> {
        self.mem.set_field(irq, FLAGS, Value(0));
        self.mem.set_field(irq, TRIGGER, Value(trigger));
        let events = match source {
            _ if self.mem.field(irq, HANDLER) == Value::NONE => 0,
            Source::Pin(_) => pin::irq::to_events(self.board, trigger),
            Source::Uart(_) => uart::to_events(self.board, trigger),
            _ => trigger,
        };
        self.with_hardware(|machine, _| machine.interrupts.enable(source, events))
    }
}

/// Gives the state that `enable_irq` takes: the processor's `PRIMASK`, or on the pyboard whether they were on.
pub(super) fn disable(vm: &mut Vm, _: &[Value]) -> Res {
    let was_masked =
        vm.with_hardware(|machine, _| std::mem::replace(&mut machine.interrupts.masked, true))?;
    Ok(if is_stm32(vm.board) { Value::bool(!was_masked) } else { Value::small(was_masked.into()) })
}

pub(super) fn enable(vm: &mut Vm, args: &[Value]) -> Res {
    let state = args.first().copied().unwrap_or_default();
    let masked = if is_stm32(vm.board) { !vm.truth_or(state, true)? } else { vm.to_int(state)? & 1 != 0 };
    vm.with_hardware(|machine, _| machine.interrupts.masked = masked).map(|()| Value::NONE)
}
