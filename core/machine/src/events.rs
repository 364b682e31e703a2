//! How the hardware moves through time. Nothing ticks: each part says when it next has something to do,
//! and is brought up to date then, or when the program looks at it.

use std::time::Duration;

use crate::{
    EDGE_FALLING, EDGE_RISING, Function, Host, Interrupt, Machine, Pin, PinChange, Serial, Source, Uart,
};

fn earlier(first: Option<Duration>, second: Option<Duration>) -> Option<Duration> {
    first.zip(second).map(|(first, second)| first.min(second)).or(first).or(second)
}

impl Machine {
    /// How far the hardware has come, as a time since the run began.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// When [`Machine::advance`] or [`Machine::take_interrupt`] next has something to do.
    /// Interrupts count only if the processor `listens`.
    pub fn next_event(&self, listens: bool) -> Option<Duration> {
        let listens = listens && !self.interrupts.masked;
        let unheard =
            earlier(self.watchdog.map(|watchdog| watchdog.due), self.pio.next_event(self.now, listens));
        let unheard = earlier(unheard, self.next_wiring_event());
        if listens { earlier(unheard, self.next_interrupt()) } else { unheard }
    }

    /// When a part, or a UART that is wired to one, next has something to do.
    #[inline]
    pub(crate) fn next_wiring_event(&self) -> Option<Duration> {
        if !self.has_parts() {
            return None;
        }
        self.serials.iter().map(Serial::next_due).fold(self.parts.next_due(), earlier)
    }

    fn next_interrupt(&self) -> Option<Duration> {
        if self.interrupts.any_waiting() {
            return Some(self.now);
        }
        if !self.interrupts.any_enabled() {
            return self.timers.next_due();
        }
        if self.interrupts.held_level(&self.pins).is_some() {
            return Some(self.now);
        }
        self.uarts
            .iter()
            .map(Uart::next_refill)
            .fold(earlier(self.timers.next_due(), self.next_pwm_edge()), earlier)
    }

    /// Runs the hardware up to a time since the run began.
    pub fn advance(&mut self, host: &mut dyn Host, to: Duration) {
        let to = self.now.max(to);
        loop {
            self.advance_chip(host, self.next_wiring_event().map_or(to, |due| due.clamp(self.now, to)));
            if self.next_wiring_event().is_some_and(|due| due <= self.now) {
                self.run_parts(host);
                self.run_serials(host);
            } else if self.now >= to {
                return;
            }
        }
    }

    /// It stops early if a part gets something to do.
    fn advance_chip(&mut self, host: &mut dyn Host, to: Duration) {
        let from = self.now;
        let to = self.advance_pio(host, to);
        self.advance_pwm(host, from, to);
        for (id, uart) in (0..).zip(&mut self.uarts) {
            if let events @ 1.. = uart.advance(to) {
                self.interrupts.raise(Source::Uart(id), events);
            }
        }
        self.is_resetting |= self.watchdog.is_some_and(|watchdog| watchdog.due <= to);
        self.now = to;
    }

    pub fn take_interrupt(&mut self) -> Option<Interrupt> {
        if self.interrupts.masked {
            return None;
        }
        self.acknowledge_pio();
        let timer = self.timers.take_due(self.now);
        let timer = timer.map(|id| Interrupt { source: Source::Timer(id), events: 1 });
        timer.or_else(|| self.interrupts.take()).or_else(|| self.interrupts.held_level(&self.pins))
    }

    /// Whether the hardware may still call the program, or act by itself, after the script's last line.
    pub fn is_live(&self) -> bool {
        self.timers.next_due().is_some() || self.interrupts.any_enabled() || self.pio.is_busy()
    }

    /// A pin that the board lacks reads low.
    pub fn level(&self, gpio: u8) -> bool {
        self.pins.get(usize::from(gpio)).is_some_and(|pin| pin.level())
    }

    /// Until when a pin keeps its level, if no event comes first. A state machine can change it at any time.
    pub fn steady_until(&self, gpio: u8) -> Option<Duration> {
        if self.pio.is_busy() { Some(self.now) } else { self.next_pwm_edge_on(|other| other == gpio) }
    }

    /// Whether wires join two pins.
    pub fn are_joined(&self, first: u8, second: u8) -> bool {
        self.parts.joined_to(first).contains(&second)
    }

    /// The one way to change a pin. An edge interrupts, and the host hears of it unless the pin is only an input.
    pub fn edit_pin(&mut self, host: &mut dyn Host, gpio: u8, edit: impl FnOnce(&mut Pin)) {
        self.change_pin(host, gpio, edit);
        if let Some(net) = self.parts.net_of(gpio) {
            self.settle(host, net);
        }
    }

    /// Leaves it to the caller to tell the parts.
    pub(crate) fn change_pin(&mut self, host: &mut dyn Host, gpio: u8, edit: impl FnOnce(&mut Pin)) {
        let Some(pin) = self.pins.get_mut(usize::from(gpio)) else { return };
        let before = *pin;
        edit(pin);
        self.pio.drive(pin);
        let high = pin.level();
        let is_wave = |pin: &Pin| pin.function == Function::Pwm;
        let is_reported = high != before.level() && (before.is_output() || pin.is_output());
        let begins_wave = is_wave(pin) && (!is_wave(&before) || pin.alt != before.alt);
        if !is_reported && !is_wave(pin) && (high != before.level() || is_wave(&before)) {
            host.pin_sensed(PinChange { gpio, high, at: self.now });
        }
        if high != before.level() {
            if is_reported {
                host.pin_changed(PinChange { gpio, high, at: self.now });
            }
            if pin.function == Function::Uart && pin.outside.is_some() {
                self.serials.iter_mut().for_each(|serial| serial.sense(gpio, high, self.now));
            }
            self.pio.sense(gpio, high);
            self.interrupts.raise(Source::Pin(gpio), if high { EDGE_RISING } else { EDGE_FALLING });
        }
        if begins_wave {
            self.show_wave(host, gpio);
        }
    }
}
