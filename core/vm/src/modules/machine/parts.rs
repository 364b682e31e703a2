//! Between the parts that are wired to the board and the host that shows them.

use crate::RunOptions;
use crate::vm::Vm;

impl Vm {
    /// Only for the start of a run: the parts outlast resets.
    pub(crate) fn with_parts(mut self, options: &RunOptions) -> Self {
        self.machine = self.machine.with_parts(self.host.as_mut(), &options.parts);
        self
    }

    pub(crate) fn show_parts(&mut self) {
        self.machine.show_parts(self.host.as_mut());
    }

    /// Takes one input at a time, so that a handler sees a press before its release.
    pub(crate) fn poll_parts(&mut self) {
        if let Some(input) = self.host.take_part_input() {
            self.advance_hardware();
            self.machine.give_part_input(self.host.as_mut(), &input);
            self.shorten_slice();
        }
        self.show_parts();
    }
}
