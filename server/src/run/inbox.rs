//! Carries typed input, Ctrl-C and what is done to parts from other threads to the VM's, and wakes it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use ferrule_machine::{Input, PartInput};

const CTRL_C: u8 = 3;
/// How long a run that is told to end has for its last report.
pub const TIME_TO_END: Duration = Duration::from_secs(3);
const NEVER_POISONED: &str = "nothing panics while it holds the inbox";

#[derive(Clone, Default)]
pub struct Inbox(Arc<Shared>);

#[derive(Default)]
struct Shared {
    inputs: Mutex<VecDeque<Input>>,
    /// Outside the lock, since the VM polls it.
    interrupted: AtomicBool,
    /// Whether Ctrl-C among a keyboard's bytes is an interrupt. Locked while they are delivered, so that
    /// none arrives as a plain byte after this is set.
    interruptible: Mutex<bool>,
    part_inputs: Mutex<VecDeque<PartInput>>,
    /// Whether there are any, which the VM polls too.
    has_part_input: AtomicBool,
    /// How many of a debugger's requests wait for the VM's thread.
    nudges: AtomicUsize,
    changed: Condvar,
    /// Whether the run has a report to give, and so must not simply be killed.
    ends_gently: bool,
    is_ending: AtomicBool,
}

impl Inbox {
    pub fn ending_gently() -> Self {
        Self(Arc::new(Shared { ends_gently: true, ..Shared::default() }))
    }

    pub fn ends_gently(&self) -> bool {
        self.0.ends_gently
    }

    /// An interrupt that the program cannot catch.
    pub fn end_run(&self) {
        self.0.is_ending.store(true, Ordering::SeqCst);
        self.deliver(Input::Interrupted);
    }

    pub fn is_ending(&self) -> bool {
        self.0.is_ending.load(Ordering::SeqCst)
    }

    pub fn deliver(&self, input: Input) {
        // Held for an interrupt too, or a thread that is about to wait could miss it.
        let mut inputs = self.inputs();
        match input {
            Input::Interrupted => self.0.interrupted.store(true, Ordering::Relaxed),
            Input::Bytes(bytes) if bytes.is_empty() => {}
            input => inputs.push_back(input),
        }
        self.0.changed.notify_one();
    }

    /// Takes bytes from a raw terminal. As on a board, an interrupt drops the keys that wait before it.
    pub fn deliver_keys(&self, keys: &[u8]) {
        let interruptible = self.0.interruptible.lock().expect(NEVER_POISONED);
        let interrupt = keys.iter().rposition(|&key| key == CTRL_C).filter(|_| *interruptible);
        if interrupt.is_some() {
            self.inputs().clear();
            self.deliver(Input::Interrupted);
        }
        self.deliver(Input::Bytes(keys[interrupt.map_or(0, |at| at + 1)..].to_vec()));
    }

    pub fn deliver_to_part(&self, input: PartInput) {
        let _held_against_a_sleeper = self.inputs();
        let mut waiting = self.0.part_inputs.lock().expect(NEVER_POISONED);
        waiting.push_back(input);
        self.0.has_part_input.store(true, Ordering::Relaxed);
        self.0.changed.notify_one();
    }

    pub fn take_part_input(&self) -> Option<PartInput> {
        let mut waiting = self.has_part_input().then(|| self.0.part_inputs.lock().expect(NEVER_POISONED))?;
        self.0.has_part_input.store(waiting.len() > 1, Ordering::Relaxed);
        waiting.pop_front()
    }

    fn has_part_input(&self) -> bool {
        self.0.has_part_input.load(Ordering::Relaxed)
    }

    /// Cuts waits short, as an interrupt does, until it is settled.
    pub fn nudge(&self) {
        let _held_against_a_sleeper = self.inputs();
        self.0.nudges.fetch_add(1, Ordering::Relaxed);
        self.0.changed.notify_one();
    }

    pub fn settle_nudge(&self) {
        self.0.nudges.fetch_sub(1, Ordering::Relaxed);
    }

    pub fn is_nudged(&self) -> bool {
        self.0.nudges.load(Ordering::Relaxed) > 0
    }

    /// Drops what was meant for a run that has ended.
    pub fn clear(&self) {
        self.inputs().clear();
        while self.take_part_input().is_some() {}
        self.0.is_ending.store(false, Ordering::SeqCst);
        self.take_interrupt();
    }

    pub fn set_interruptible(&self, interruptible: bool) {
        *self.0.interruptible.lock().expect(NEVER_POISONED) = interruptible;
    }

    pub fn take_interrupt(&self) -> bool {
        self.is_interrupted() && self.0.interrupted.swap(self.is_ending(), Ordering::Relaxed)
    }

    /// Whether [`Self::wait_for_input`] would return at once.
    pub fn is_ready(&self) -> bool {
        self.is_interrupted() || !self.inputs().is_empty()
    }

    pub fn wait_for_input(&self) -> Input {
        let is_idle =
            |inputs: &mut VecDeque<Input>| inputs.is_empty() && !self.is_interrupted() && !self.is_nudged();
        let mut inputs = self.0.changed.wait_while(self.inputs(), is_idle).expect(NEVER_POISONED);
        inputs.pop_front_if(|_| !self.is_interrupted()).unwrap_or(Input::Interrupted)
    }

    /// Gives input that is already in a pipe or a file the time to arrive.
    pub fn wait_until_ready(&self, at_most: Duration) {
        let is_idle = |inputs: &mut VecDeque<Input>| inputs.is_empty() && !self.is_interrupted();
        drop(self.0.changed.wait_timeout_while(self.inputs(), at_most, is_idle));
    }

    /// Returns early for an interrupt, a nudge, or an input to a part.
    pub fn sleep(&self, duration: Duration) {
        let is_calm = |_: &mut _| !self.is_interrupted() && !self.has_part_input() && !self.is_nudged();
        drop(self.0.changed.wait_timeout_while(self.inputs(), duration, is_calm));
    }

    fn is_interrupted(&self) -> bool {
        self.0.interrupted.load(Ordering::Relaxed)
    }

    fn inputs(&self) -> MutexGuard<'_, VecDeque<Input>> {
        self.0.inputs.lock().expect(NEVER_POISONED)
    }
}
