//! The firmware's main loop. Interrupts and alarms only queue work, which runs when no other Lua code does.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use ferrule_machine::{Host, Interrupt, Machine, Pin, Source};

use super::{Shutdown, gpio, ledc, tmr, uart, wifi};
use crate::value::Value;
use crate::vm::{Res, Root, Vm};

/// About what the firmware takes to get from an event to its callback.
const DISPATCH_TIME: Duration = Duration::from_micros(20);
/// From this length on, a wait takes real time as a sleep does.
const REAL_WAIT: Duration = Duration::from_millis(1);
/// A wait for nothing but a part's input, which cuts it short.
const LONG_NAP: Duration = Duration::from_secs(3600);

pub(super) const LOW: usize = 0;
pub(super) const MEDIUM: usize = 1;
pub(super) const HIGH: usize = 2;

pub(super) enum Task {
    /// A function and its arguments.
    Call(Root, Vec<Root>),
    /// The trigger of a GPIO.
    Pin(u8),
}

pub(super) enum Alarm {
    Timer(Root),
    SoftWatchdog,
    Serout,
    /// A UART has had the time to receive these bytes.
    Received(usize, Vec<u8>),
    /// The next step of an `ledc` channel's fade.
    Fade(usize),
    Wifi,
}

#[derive(Default)]
pub(super) struct Events {
    /// By priority.
    pub tasks: [VecDeque<Task>; 3],
    /// By their ids among the machine's timers.
    alarms: BTreeMap<u8, Alarm>,
}

impl Vm {
    /// The way for a module to use the hardware: at the program's time.
    pub(super) fn hardware<T>(&mut self, work: impl FnOnce(&mut Machine, &mut dyn Host) -> T) -> T {
        self.catch_up();
        let result = work(&mut self.machine, self.host.as_mut());
        self.note_interrupts();
        result
    }

    pub(super) fn edit_pin(&mut self, gpio: u8, edit: impl FnOnce(&mut Pin)) {
        self.hardware(|machine, host| machine.edit_pin(host, gpio, edit));
    }

    /// Brings the hardware up to the program's time, and gives that. It stops at each edge that a part makes.
    pub(crate) fn catch_up(&mut self) -> Duration {
        let now = self.uptime();
        loop {
            let to = self.machine.next_event(false).map_or(now, |event| event.min(now));
            self.machine.advance(self.host.as_mut(), to);
            self.note_interrupts();
            if to == now {
                return now;
            }
        }
    }

    fn note_interrupts(&mut self) {
        while let Some(interrupt) = self.machine.interrupts.take() {
            gpio::note(self, interrupt);
        }
    }

    /// The time since the board last started.
    pub(super) fn since_start(&mut self) -> Duration {
        let now = self.uptime();
        self.machine.clock.ticks(now)
    }

    /// Gives the alarm's id.
    pub(super) fn set_alarm(&mut self, alarm: Alarm, after: Duration, repeats: bool) -> Res<u8> {
        let due = self.uptime().saturating_add(after);
        let Some(id) = self.machine.timers.start(due, repeats.then_some(after)) else {
            return Err(self.not_simulated("running more than 255 timers at once"));
        };
        self.firmware.events.alarms.insert(id, alarm);
        Ok(id)
    }

    pub(super) fn cancel_alarm(&mut self, id: u8) {
        self.machine.timers.cancel(id);
        self.firmware.events.alarms.remove(&id);
    }

    pub(super) fn cancel_alarms(&mut self, is_meant: impl Fn(&Alarm) -> bool) {
        let ids = self.firmware.events.alarms.iter().filter(|(_, alarm)| is_meant(alarm)).map(|(&id, _)| id);
        Vec::from_iter(ids).into_iter().for_each(|id| self.cancel_alarm(id));
    }

    pub(super) fn post(&mut self, priority: usize, function: Value, arguments: &[Value]) {
        let arguments = arguments.iter().map(|&argument| self.root(argument)).collect();
        let task = Task::Call(self.root(function), arguments);
        self.firmware.events.tasks[priority].push_back(task);
    }

    /// A wait in which no callback runs.
    pub(super) fn busy_wait(&mut self, duration: Duration) -> Res<()> {
        if duration < REAL_WAIT {
            self.machine.clock.compute(duration);
            return self.poll();
        }
        let until = self.uptime().saturating_add(duration);
        while self.catch_up() < until {
            self.nap(self.machine.next_event(false).map_or(until, |event| event.min(until)));
            self.poll_idle()?;
        }
        Ok(())
    }

    /// Sleeps towards a time since the run began. Ctrl-C, or what is done to a part, ends it sooner.
    fn nap(&mut self, until: Duration) {
        let until = self.machine.clock.limit().map_or(until, |limit| limit.min(until));
        let wait = until.saturating_sub(self.uptime());
        self.offer_vitals(wait);
        self.machine.show_parts(self.host.as_mut());
        self.machine.clock.sleep(self.host.as_mut(), wait);
    }

    /// Time that passes in a wait does not count against the watchdog.
    fn poll_idle(&mut self) -> Res<()> {
        self.catch_up();
        self.feed_watchdog();
        self.poll()
    }

    /// Runs callbacks for as long as one can still come, or until the board is to restart.
    pub(super) fn serve_events(&mut self) -> Res<()> {
        loop {
            self.poll_idle()?;
            if self.firmware.shutdown.is_some() || self.was_interrupted {
                return Ok(());
            }
            uart::receive(self)?;
            if self.serve_one()? {
                continue;
            }
            let (next, now) = (self.machine.next_event(true), self.uptime());
            let until = match uart::await_typing(self, next) {
                Some(turn) => now.saturating_add(turn),
                None if self.machine.is_live() => next.unwrap_or(now.saturating_add(LONG_NAP)),
                None => return Ok(()),
            };
            self.nap(until);
        }
    }

    /// Says whether there was anything to do.
    fn serve_one(&mut self) -> Res<bool> {
        self.note_interrupts();
        match self.machine.take_interrupt() {
            Some(Interrupt { source: Source::Timer(id), .. }) => self.ring(id)?,
            Some(held_level) => gpio::note(self, held_level),
            None => match self.firmware.events.tasks.iter_mut().rev().find_map(VecDeque::pop_front) {
                Some(Task::Call(function, arguments)) => {
                    self.callback(function.get(), &Vec::from_iter(arguments.iter().map(Root::get)))?;
                }
                Some(Task::Pin(gpio)) => gpio::serve(self, gpio)?,
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    fn ring(&mut self, id: u8) -> Res<()> {
        let alarms = &mut self.firmware.events.alarms;
        if let Some(Alarm::Timer(timer)) = alarms.get(&id) {
            let timer = timer.get();
            return tmr::ring(self, timer);
        }
        match alarms.remove(&id) {
            Some(Alarm::SoftWatchdog) => self.firmware.shutdown = Some(Shutdown::Restart),
            Some(Alarm::Serout) => gpio::esp8266::continue_serout(self)?,
            Some(Alarm::Received(port, bytes)) => uart::deliver(self, port, &bytes)?,
            Some(Alarm::Fade(channel)) => ledc::continue_fade(self, channel)?,
            Some(Alarm::Wifi) => wifi::follow_link(self)?,
            Some(Alarm::Timer(_)) | None => {}
        }
        Ok(())
    }

    pub(super) fn callback(&mut self, function: Value, arguments: &[Value]) -> Res<()> {
        self.machine.clock.compute(DISPATCH_TIME);
        self.call_or_panic(function, arguments)
    }

    /// Says whether the board wakes again.
    pub(super) fn sleep_deeply(&mut self, duration: Option<Duration>) -> Res<bool> {
        self.hardware(|machine, _| machine.power_down());
        let until = duration.map(|duration| self.uptime().saturating_add(duration));
        loop {
            self.poll_idle()?;
            let now = self.uptime();
            if self.machine.waking_pins().is_some() || until.is_some_and(|until| until <= now) {
                return Ok(true);
            }
            let can_be_woken = self.machine.wake_sources.has_pins() && self.machine.has_parts();
            let Some(until) = until.or(can_be_woken.then_some(now.saturating_add(LONG_NAP))) else {
                return Ok(false);
            };
            self.nap(self.machine.next_event(false).map_or(until, |event| event.min(until)));
        }
    }
}
