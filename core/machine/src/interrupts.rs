//! The interrupt controller: which events a program asked to hear of, and which of them wait.

use std::collections::BTreeMap;

use crate::{LEVEL_HIGH, LEVEL_LOW, Pin};

/// What can interrupt. When several wait, they are served in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Timer(u8),
    Pio(u8),
    StateMachine(u8),
    Pin(u8),
    Uart(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupt {
    pub source: Source,
    /// Which of the source's events happened, as the bits of its `trigger`.
    pub events: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Interrupts {
    /// Set by `disable_irq`: interrupts wait.
    pub masked: bool,
    enabled: BTreeMap<Source, u32>,
    waiting: BTreeMap<Source, u32>,
}

impl Interrupts {
    /// Chooses the events of `source` that interrupt, and forgets those that wait.
    pub fn enable(&mut self, source: Source, events: u32) {
        self.waiting.remove(&source);
        _ = if events == 0 { self.enabled.remove(&source) } else { self.enabled.insert(source, events) };
    }

    pub fn enabled(&self, source: Source) -> u32 {
        self.enabled.get(&source).copied().unwrap_or(0)
    }

    /// Says whether any of the events is enabled. One that happens again while it waits counts once.
    pub fn raise(&mut self, source: Source, events: u32) -> bool {
        let events = events & self.enabled(source);
        if events != 0 {
            *self.waiting.entry(source).or_default() |= events;
        }
        events != 0
    }

    pub(crate) fn any_enabled(&self) -> bool {
        !self.enabled.is_empty()
    }

    pub fn any_pin_enabled(&self) -> bool {
        self.enabled.keys().any(|source| matches!(source, Source::Pin(_)))
    }

    /// A pin that is at a level which interrupts. It does so again and again, for as long as that lasts.
    pub(crate) fn held_level(&self, pins: &[Pin]) -> Option<Interrupt> {
        self.enabled.iter().find_map(|(&source, &events)| {
            let Source::Pin(gpio) = source else { return None };
            let events = events & if pins.get(usize::from(gpio))?.level() { LEVEL_HIGH } else { LEVEL_LOW };
            (events != 0).then_some(Interrupt { source, events })
        })
    }

    pub(crate) fn any_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// One that was raised. Timers and held levels are not among them.
    pub fn take(&mut self) -> Option<Interrupt> {
        self.waiting.pop_first().map(|(source, events)| Interrupt { source, events })
    }
}
