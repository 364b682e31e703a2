//! The `errno` module.

use crate::types;
use crate::value::{Raised, Value};
use crate::vm::Vm;

impl Vm {
    pub(crate) fn errno_name(&self, number: i32) -> Option<&'static str> {
        (number == 2).then_some("ENOENT")
    }

    /// The `OSError` for a failure of the host's.
    pub(crate) fn os_error(&mut self, _error: &std::io::Error) -> Raised {
        self.error_with(types::OS_ERROR, Value::small(2))
    }
}
