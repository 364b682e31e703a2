//! Waiting for a socket. It takes real time even when sleeps do not, since the peer lives in real time.

use std::time::Duration;

use ferrule_machine::{Errno, Socket};

use crate::interpreter::Wait;
use crate::modules::errno::{EAGAIN, ETIMEDOUT};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// How often a wait looks for Ctrl-C and for the end of the run.
pub(super) const SLICE: Duration = Duration::from_millis(20);
/// What other threads get between two looks at the sockets.
pub(super) const TURN: Duration = Duration::from_millis(1);

impl Vm {
    pub(super) fn after_real_wait(&mut self, waited: Duration) -> Res<()> {
        self.machine.clock.count_wait(waited);
        self.scoped(|vm| vm.wait_here(Wait::Nothing))
    }

    pub(crate) fn is_socket(&self, object: Value) -> bool {
        self.find_socket(object).is_some()
    }

    /// Sleeps for a part of `at_most`, and no longer than until a socket among the objects has an event wanted of it.
    pub(crate) fn await_sockets(&mut self, watches: &[(Value, u32)], at_most: Duration) -> Res<()> {
        let sockets = Vec::from_iter(
            watches
                .iter()
                .filter_map(|&(object, wanted)| Some((self.find_socket(object)?.socket.clone()?, wanted))),
        );
        if sockets.is_empty() {
            return self.scoped(|vm| vm.sleep(at_most.min(SLICE)));
        }
        let has_rivals = self.threads.need_checkpoint();
        let until_hardware = self.next_hardware_event().map_or(SLICE, |at| at.saturating_sub(self.uptime()));
        let nap = at_most.min(until_hardware).min(if has_rivals { TURN } else { SLICE });
        let waited = Socket::wait(sockets.iter().map(|(socket, wanted)| (&**socket, *wanted)), nap);
        drop(sockets);
        self.after_real_wait(waited)?;
        if has_rivals { self.scoped(|vm| vm.sleep(TURN)) } else { Ok(()) }
    }

    /// Repeats an attempt while it would block, within the socket's timeout. Gives `None` if that is zero.
    pub(super) fn persist<T>(
        &mut self,
        this: Value,
        event: u32,
        mut attempt: impl FnMut(&mut Self, Option<&Socket>) -> Result<T, Errno>,
    ) -> Res<Option<T>> {
        let timeout = self.to_socket(this)?.timeout;
        let deadline = timeout.map(|timeout| self.uptime().saturating_add(timeout));
        loop {
            // A callback may have closed it meanwhile.
            let socket = self.to_socket(this)?.socket;
            match attempt(self, socket.as_deref()) {
                Err(Errno(EAGAIN)) if timeout == Some(Duration::ZERO) => return Ok(None),
                Err(Errno(EAGAIN)) => drop(socket),
                outcome => return outcome.map(Some).map_err(|error| self.socket_error(error)),
            }
            match deadline.map_or(SLICE, |deadline| deadline.saturating_sub(self.uptime())) {
                Duration::ZERO => return Err(self.errno_error(ETIMEDOUT)),
                left => self.await_sockets(&[(this, event)], left)?,
            }
        }
    }
}
