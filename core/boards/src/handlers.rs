//! Which interrupt handlers are hard: those run with the heap locked, and so cannot allocate.

use crate::Board;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hardness {
    /// Always soft. If the function takes `hard`, a true value raises `ValueError`.
    Never,
    /// Hard with `hard=True`.
    OnRequest,
    /// Hard unless the object was set up with `hard=False`.
    ByDefault,
    Always,
}

#[derive(Debug)]
pub struct Handler {
    /// By the module whose stub defines it, as in `machine.Timer.__init__` and `_rp2.PIO.irq`.
    pub function: &'static str,
    /// The stub's name for the parameter that takes the handler.
    pub parameter: &'static str,
    pub hardness: Hardness,
}

impl Board {
    pub fn handler(&self, function: &str) -> Option<&'static Handler> {
        self.handlers.iter().find(|handler| handler.function == function)
    }
}

pub(crate) const fn handler(function: &'static str, parameter: &'static str, hardness: Hardness) -> Handler {
    Handler { function, parameter, hardness }
}
