//! Machine code under a debugger. It stops at the traps that were set when it was compiled, and is put aside
//! while its function has a trap at every line.

use super::NEVER;
use crate::code::Code;
use crate::code::op::Op;
use crate::vm::Vm;

impl Code {
    pub(super) fn has_trap_at(&self, position: usize) -> bool {
        matches!(self.body.ops[position].get(), Op::Trap)
    }

    pub(super) fn traps(&self) -> Vec<usize> {
        (0..self.body.ops.len()).filter(|&position| self.has_trap_at(position)).collect()
    }

    pub(super) fn is_put_aside(&self) -> bool {
        self.compiled.put_aside.get().is_some()
    }

    /// After its sites were armed: all of them, or only those of breakpoints.
    pub(crate) fn heed_traps(&self, is_all: bool) {
        let (compiled, history) = (&self.compiled, self.compiled.history.get());
        if let Some((rests_until, address)) = compiled.put_aside.take() {
            compiled.rests_until.set(rests_until);
            history.inspect(|history| history.link.set(address));
        }
        if is_all {
            let address = history.map_or(0, |history| history.link.take());
            compiled.put_aside.set(Some((compiled.rests_until.replace(NEVER), address)));
        } else if history.is_some_and(|it| it.link.get() != 0 && *it.traps.borrow() != self.traps()) {
            self.unlink();
        }
    }

    /// Retires its machine code. This is also due when it is unloaded, since a checkpoint may keep it alive
    /// while its id goes to another function.
    pub(crate) fn unlink(&self) {
        self.compiled.put_aside.update(|aside| aside.map(|(rests_until, _)| (rests_until, 0)));
        if let Some(history) = self.compiled.history.get() {
            history.link.set(0);
            history.sites.iter().for_each(|site| site.is_entry.set(false));
            history.has_news.set(true);
        }
    }
}

impl Vm {
    /// Makes the machine code that is waiting for a built-in leave afterwards, since its traps or its
    /// registers may be out of date.
    pub(crate) fn recall_machine_code(&self) {
        self.compiler.recalls.update(|count| count.wrapping_add(1));
    }
}
