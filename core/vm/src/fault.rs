//! A slip of machine code that would freeze the board. No handler sees it: it ends the run, with its line and cause.

use ferrule_machine::Stream;

use crate::objects::exception::print_frames;
use crate::value::Raised;
use crate::vm::Vm;
use crate::{Outcome, TracebackEntry, Uncaught};

impl Vm {
    /// Ends the run. The traceback is of the frames as they are now, and the first fault is the one reported.
    #[cold]
    pub(crate) fn fault(&mut self, cause: impl std::fmt::Display) -> Raised {
        if self.fault.is_none() && self.debug_fault(cause.to_string()).is_ok() {
            let frames = self.frames.places().map(|(code, place)| TracebackEntry {
                file: self.qstr_text(code.file),
                line: place.line,
                function: self.qstr_text(code.name),
            });
            self.fault = Some(Uncaught { frames: frames.collect(), message: format!("HardFault: {cause}") });
        }
        Raised::HALT
    }

    /// Prints the fault, if there was one.
    pub(crate) fn report_fault(&mut self, stream: Stream) -> Option<Outcome> {
        let fault = self.fault.take()?;
        let mut out = Vec::new();
        print_frames(&mut out, &fault.frames);
        out.extend_from_slice(fault.message.as_bytes());
        out.push(b'\n');
        self.host.write(stream, &out);
        Some(Outcome::Raised(fault))
    }
}
