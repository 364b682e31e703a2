//! How the hardware moves through time. Nothing ticks: each part says when it next has something to do,
//! and is brought up to date then, or when the program looks at it.

use std::time::Duration;

use crate::{EDGE_FALLING, EDGE_RISING, Host, Interrupt, Machine, Pin, PinChange, Source};

impl Machine {
    /// How far the hardware has come, as a time since the run began.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// When [`Machine::advance`] or [`Machine::take_interrupt`] next has something to do.
    /// Interrupts count only if the processor `listens`.
    pub fn next_event(&self, listens: bool) -> Option<Duration> {
        let interrupt = if self.interrupts.any_waiting() { Some(self.now) } else { self.timers.next_due() };
        interrupt.filter(|_| listens && !self.interrupts.masked)
    }

    /// Runs the hardware up to a time since the run began.
    pub fn advance(&mut self, _host: &mut dyn Host, to: Duration) {
        self.now = self.now.max(to);
    }

    pub fn take_interrupt(&mut self) -> Option<Interrupt> {
        if self.interrupts.masked {
            return None;
        }
        let timer = self.timers.take_due(self.now);
        timer.map(|id| Interrupt { source: Source::Timer(id), events: 1 }).or_else(|| self.interrupts.take())
    }

    /// Whether the hardware may still call the program, or act by itself, after the script's last line.
    pub fn is_live(&self) -> bool {
        self.timers.next_due().is_some() || self.interrupts.any_enabled()
    }

    /// The one way to change a pin. An edge interrupts, and the host hears of it unless the pin is only an input.
    pub fn edit_pin(&mut self, host: &mut dyn Host, gpio: u8, edit: impl FnOnce(&mut Pin)) {
        let Some(pin) = self.pins.get_mut(usize::from(gpio)) else { return };
        let before = *pin;
        edit(pin);
        let high = pin.level();
        if high != before.level() {
            if before.is_output() || pin.is_output() {
                host.pin_changed(PinChange { gpio, high, at: self.now });
            }
            self.interrupts.raise(Source::Pin(gpio), if high { EDGE_RISING } else { EDGE_FALLING });
        }
    }
}
