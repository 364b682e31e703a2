//! `str()` and `repr()` of any value.

use std::io::Write;

use super::Target;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Str,
    Repr,
}

/// The board prints straight to its port, so printed text may be larger than its heap, up to this.
const LEAST_TEXT_LIMIT: usize = 16 << 20;

impl Vm {
    /// The most bytes that a built-in may gather outside the heap.
    pub(crate) fn text_limit(&self) -> usize {
        self.heap.total_bytes().max(LEAST_TEXT_LIMIT).saturating_sub(self.waiting_text)
    }

    pub(crate) fn print(&mut self, out: &mut Vec<u8>, value: Value, style: Style) -> Res<()> {
        self.tick()?;
        if out.len() > self.text_limit() {
            return Err(self.out_of_memory(out.len()));
        }
        self.scoped(|vm| {
            vm.keep(value);
            vm.nested(|vm| vm.print_by_type(out, value, style))
        })
    }

    fn print_by_type(&mut self, out: &mut Vec<u8>, value: Value, style: Style) -> Res<()> {
        let mut target = Target::Missing;
        if style == Style::Str {
            target = self.target(value, q!(__str__), |slots| slots.print)?;
        }
        if matches!(target, Target::Missing) {
            target = self.target(value, q!(__repr__), |slots| slots.print)?;
        }
        match target {
            Target::Method(method) => {
                self.waiting_text += out.len();
                let text = self.call(method.value, &[value]);
                self.waiting_text -= out.len();
                return self.print(out, text?, Style::Str);
            }
            Target::Slot(_, this)
                if style == Style::Repr && self.is_instance(this, types::BASE_EXCEPTION) =>
            {
                return self.print_exception_call(out, value);
            }
            Target::Slot(print, this) => return print(self, out, this, style),
            Target::Missing if self.is_class_instance(value) => {
                _ = write!(out, "<{} object at {:x}>", self.type_name(value), value.0);
            }
            Target::Missing => _ = write!(out, "<{}>", self.type_name(value)),
        }
        Ok(())
    }

    /// The printed value, for a message.
    pub(crate) fn printed(&mut self, value: Value, style: Style) -> Res<String> {
        let mut out = Vec::new();
        self.print(&mut out, value, style)?;
        Ok(String::from_utf8_lossy(&out).into_owned())
    }
}
