//! The host that a recorded run sees.

use std::cell::RefMut;
use std::time::Duration;

use super::{Attendance, Journal, Pages};
use crate::{
    FileResult, Files, FlashFolder, Host, Input, Network, PartInput, PartView, PinChange, Stream, Vitals,
};

pub(super) struct Recorder {
    journal: Journal,
    pub(super) host: Box<dyn Host>,
    /// Takes the writes that the real folder has had already, or is not to have.
    stand_in: Option<FlashFolder>,
}

impl Recorder {
    pub(super) fn new(journal: Journal, mut host: Box<dyn Host>) -> Self {
        let stand_in = host.flash_folder().map(|folder| folder.stand_in());
        Self { journal, host, stand_in }
    }

    #[inline]
    pub(super) fn pages(&self) -> RefMut<'_, Pages> {
        self.journal.0.borrow_mut()
    }

    pub(super) fn is_inert(&self) -> bool {
        self.pages().attendance == Attendance::Inert
    }

    /// Makes a call, unless it was made before. `bytes` tells what an answer holds.
    #[inline(never)]
    pub(super) fn ask<T: Clone + PartialEq + 'static>(
        &mut self,
        usual: Option<T>,
        bytes: impl FnOnce(&T) -> usize,
        call: impl FnOnce(&mut dyn Host, &mut Pages) -> T,
    ) -> T {
        let pages = &mut *self.journal.0.borrow_mut();
        if let Some(answer) = pages.recall(&usual) {
            return answer;
        }
        pages.release_clock();
        let answer = call(self.host.as_mut(), pages);
        if usual.as_ref() != Some(&answer) {
            pages.keep(Box::new(answer.clone()), bytes(&answer));
        }
        pages.at.calls += 1;
        answer
    }

    /// For a call whose `usual` answer also does for inert work.
    #[inline]
    fn poll<T: Clone + PartialEq + 'static>(&mut self, usual: T, call: impl FnOnce(&mut dyn Host) -> T) -> T {
        let mut pages = self.journal.0.borrow_mut();
        if !pages.is_plain() {
            drop(pages);
            return if self.is_inert() { usual } else { self.ask(Some(usual), |_| 0, |host, _| call(host)) };
        }
        let answer = call(self.host.as_mut());
        if answer != usual {
            pages.keep(Box::new(answer.clone()), 0);
        }
        pages.at.calls += 1;
        answer
    }

    #[inline]
    fn act<T: Clone + PartialEq + 'static>(&mut self, usual: T, call: impl FnOnce(&mut dyn Host) -> T) -> T {
        self.pages().wishes.effect = true;
        self.poll(usual, call)
    }

    fn show(&mut self, call: impl FnOnce(&mut dyn Host)) {
        if self.pages().attendance == Attendance::Watched {
            call(self.host.as_mut());
        }
    }
}

// A method that `Host` gains must not pass the recorder by.
#[warn(clippy::missing_trait_methods)]
impl Host for Recorder {
    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        self.act((), |host| host.write(stream, bytes));
    }

    fn write_exact(&mut self, bytes: &[u8]) {
        self.act((), |host| host.write_exact(bytes));
    }

    fn show_all(&mut self) {
        self.host.show_all();
    }

    fn read_input(&mut self) -> Input {
        self.pages().wishes.input = true;
        self.poll(Input::End, |host| host.read_input())
    }

    fn poll_input(&mut self) -> Option<Input> {
        self.pages().wishes.input = true;
        if self.is_inert() { Some(Input::End) } else { self.poll(None, |host| host.poll_input()) }
    }

    fn echoes_input(&self) -> bool {
        self.host.echoes_input()
    }

    fn take_interrupt(&mut self) -> bool {
        self.poll(false, |host| host.take_interrupt())
    }

    fn ends_run(&mut self) -> bool {
        self.poll(false, |host| host.ends_run())
    }

    fn is_nudged(&mut self) -> bool {
        self.poll(false, |host| host.is_nudged())
    }

    fn set_interruptible(&mut self, interruptible: bool) {
        self.act((), |host| host.set_interruptible(interruptible));
    }

    fn sleep(&mut self, duration: Duration) -> Duration {
        if self.is_inert() {
            let now = &mut self.pages().at.now;
            *now = now.saturating_add(duration);
        }
        self.act(duration, |host| host.sleep(duration))
    }

    fn now(&mut self) -> Duration {
        let pages = &mut *self.journal.0.borrow_mut();
        if pages.attendance != Attendance::Inert {
            pages.read_clock(self.host.as_mut());
        }
        pages.at.now
    }

    fn files(&mut self) -> &mut dyn Files {
        self
    }

    fn flash_folder(&mut self) -> Option<&mut FlashFolder> {
        self.stand_in.as_ref()?;
        let mut is_new = false;
        self.act((), |_| is_new = true);
        if !is_new {
            return self.stand_in.as_mut();
        }
        let calls = self.pages().at.calls;
        self.pages().last_change = calls;
        self.host.flash_folder()
    }

    /// Sockets do not pass through the host, so a run that makes one cannot be replayed.
    fn network(&mut self) -> Option<Network> {
        self.pages().wishes.effect = true;
        if self.is_inert() { None } else { self.host.network() }
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        self.look(|_| 0, |host| host.variable(name))
    }

    fn fill_random(&mut self, target: &mut [u8]) -> FileResult {
        let count = target.len();
        let bytes = self.look(|_| count, |host| host.fill_random(target).map(|()| target.to_vec()))?;
        target.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
        Ok(())
    }

    fn pin_changed(&mut self, change: PinChange) {
        {
            let (counts, gpio) = (&mut self.pages().at.pin_changes, usize::from(change.gpio));
            counts.resize(counts.len().max(gpio + 1), 0);
            counts[gpio] += 1;
        }
        self.show(|host| host.pin_changed(change));
    }

    fn wave_changed(&mut self, wave: &crate::Wave) {
        self.show(|host| host.wave_changed(wave));
    }

    fn pin_sensed(&mut self, change: PinChange) {
        self.show(|host| host.pin_sensed(change));
    }

    /// Recorded, since measuring reads a hosted board's clock.
    fn wants_vitals(&mut self, wait: Duration) -> bool {
        self.poll(false, |host| host.wants_vitals(wait))
    }

    fn show_vitals(&mut self, vitals: &Vitals<'_>) {
        self.show(|host| host.show_vitals(vitals));
    }

    fn part_changed(&mut self, view: &PartView) {
        self.show(|host| host.part_changed(view));
    }

    fn take_part_input(&mut self) -> Option<PartInput> {
        self.poll(None, |host| host.take_part_input())
    }
}
