//! What a debugger needs of the threads: their frames, and the few places in Rust where a run can be taken up.

use super::{MAIN_THREAD, Threads, Wait};
use crate::Outcome;
use crate::interpreter::Frames;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// Where Rust was when a run's state was copied.
#[derive(Clone, Default)]
pub(crate) enum Resume {
    #[default]
    Boot,
    Script(InScript),
    /// Between two turns, after the script ended so.
    LivingOn(Outcome),
}

#[derive(Clone, Copy)]
pub(crate) enum InScript {
    /// Between two ops of the main thread, which has not had to share yet.
    Alone,
    /// Between two ops of a thread that has its turn.
    InTurn,
    BetweenTurns,
}

impl Threads {
    /// The threads that are not running, by their ids. Zero stands for none of them.
    pub(crate) fn waiting(&self) -> impl Iterator<Item = (u32, &Frames)> {
        self.others().map(|thread| (thread.id, &thread.frames))
    }

    /// Keeps callbacks from starting, or lets them. Gives what held before.
    pub(crate) fn hold_callbacks(&mut self, holds: bool) -> bool {
        std::mem::replace(&mut self.is_in_callback, holds)
    }
}

impl Vm {
    /// Between two ops: how to come back here, unless a built-in is waiting.
    pub(crate) fn place_in_script(&self) -> Option<InScript> {
        match &self.threads.held[..] {
            _ if self.frames.nesting > 0 => None,
            [] if self.threads.current == MAIN_THREAD => Some(InScript::Alone),
            [idle] if idle.id == 0 && idle.frames.nesting == 0 => Some(InScript::InTurn),
            _ => None,
        }
    }

    /// Goes on with what [`Vm::run_main_thread`] was doing.
    pub(crate) fn resume_main_thread(&mut self, place: InScript) -> Res {
        let turn = match place {
            InScript::Alone => return self.run_main_thread(Ok(Value::PENDING)),
            InScript::InTurn => self.finish_turn(),
            InScript::BetweenTurns => Ok(()),
        };
        let waited = turn.and_then(|()| self.wait_here(Wait::MainThread));
        self.take_main_result(waited)
    }
}
