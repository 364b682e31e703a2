//! The board's hardware and heap at the moment of a stop.

use std::time::Duration;

use ferrule_machine::{PartView, Pin, Source};

use super::Run;
use super::preview::Previewer;
use crate::heap::BLOCK_BYTES;
use crate::value::Value;
use crate::vm::Vm;

const PREVIEW_BYTES: usize = 100;

pub struct BoardState {
    /// Simulated time since the run began.
    pub time: Duration,
    /// In bytes, with the garbage that has yet to be collected.
    pub heap_used: usize,
    pub heap_total: usize,
    pub largest_free: usize,
    pub is_heap_locked: bool,
    pub pins: Vec<PinState>,
    pub timers: Vec<TimerState>,
    pub parts: Vec<PartView>,
}

pub struct PinState {
    pub pin: Pin,
    /// How often the program has changed its level.
    pub changes: u64,
    /// The frequency in hertz, and the duty as `duty_u16` gives it.
    pub pwm: Option<(u32, u32)>,
    pub handler: Option<Handler>,
}

pub struct TimerState {
    pub due_in: Duration,
    pub period: Option<Duration>,
    pub handler: Option<Handler>,
}

pub struct Handler {
    pub name: String,
    pub is_hard: bool,
}

impl Vm {
    fn handler_of(&mut self, source: Source) -> Option<Handler> {
        let (function, is_hard) = self.handler_for(source)?;
        let name = self.attribute(function, q!(__name__)).ok().and_then(Value::as_qstr);
        let name = name.map(|name| self.qstr_text(name));
        Some(Handler {
            name: name.unwrap_or_else(|| Previewer::new(PREVIEW_BYTES).text(self, function)),
            is_hard,
        })
    }

    fn pin_state(&mut self, pin: Pin, changes: &[u64]) -> PinState {
        let gpio = pin.gpio();
        let changes = changes.get(usize::from(gpio)).copied().unwrap_or(0);
        PinState {
            pin,
            changes,
            pwm: self.machine.pwm_setting(gpio),
            handler: self.handler_of(Source::Pin(gpio)),
        }
    }
}

impl Run<'_> {
    pub fn board(&mut self) -> BoardState {
        let heap = &self.vm.heap;
        let (heap_used, heap_total, is_heap_locked) =
            (heap.used_bytes(), heap.total_bytes(), heap.policy().locks > 0);
        let largest_free = heap.blocks().longest_free() * BLOCK_BYTES as usize;
        let changes = self.vm.debug().journal.bookmark().pin_changes;
        self.vm.aside(|vm, _| {
            let time = vm.uptime();
            vm.advance_hardware();
            let pins = vm.machine.pins.clone().into_iter().map(|pin| vm.pin_state(pin, &changes)).collect();
            let alarms = Vec::from_iter(vm.machine.timers.iter());
            let timer = |(id, due, period): (u8, Duration, _)| TimerState {
                due_in: due.saturating_sub(time),
                period,
                handler: vm.handler_of(Source::Timer(id)),
            };
            let timers = Vec::from_iter(alarms.into_iter().map(timer));
            let parts = vm.machine.part_views();
            BoardState { time, heap_used, heap_total, largest_free, is_heap_locked, pins, timers, parts }
        })
    }
}
