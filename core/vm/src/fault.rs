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
        if self.fault.is_none() {
            let frames = self.frames.lines().map(|(code, line)| TracebackEntry {
                file: self.qstr_text(code.file),
                line,
                function: self.qstr_text(code.name),
            });
            self.fault = Some(Uncaught { frames: frames.collect(), message: format!("HardFault: {cause}") });
        }
        Raised::HALT
    }

    /// The traceback of the fault, the outermost first, for code that knows its line better than its frame does.
    pub(crate) fn fault_frames(&mut self) -> Option<&mut Vec<TracebackEntry>> {
        self.fault.as_mut().map(|fault| &mut fault.frames)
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
