//! The ways in which one firmware's compiler differs from another's.

use ferrule_boards::{Board, ErrorTexts};
use ferrule_numbers::FloatWidth;
use ferrule_syntax::{Mode, Options};

use crate::asm::Assembler;

#[derive(Clone, Copy)]
pub struct Profile<'a> {
    /// Bits of a small integer, with its sign.
    pub small_int_bits: u8,
    /// The `-O` level. From 1 assertions are dropped, and from 3 line numbers too.
    pub optimize: u8,
    /// The processor that native code is made for, as mpy-cross's `-march` names it.
    pub native_arch: Option<&'a str>,
    /// Whether that processor's inline assembler may be used.
    pub inline_assembler: bool,
    pub float: FloatWidth,
    /// Arithmetic on constants whose result is larger than this is reported by `check`.
    pub heap_bytes: u32,
    pub error_texts: ErrorTexts,
    pub template_strings: bool,
    /// Modules whose integer constants are folded, as in `const(errno.ENOENT)`.
    pub constant_modules: &'static [(&'static str, &'static [(&'static str, i32)])],
    /// Whether the output is meant for a `.mpy` file, which any board may load.
    pub cross: bool,
    /// Whether each function gets its `DebugInfo`. The bytecode is the same.
    pub debug: bool,
    /// Whether a string of more than 10 bytes is a QSTR already, and so is loaded as one.
    pub is_interned: &'a dyn Fn(&[u8]) -> bool,
}

impl Profile<'_> {
    pub fn for_board(board: &Board) -> Self {
        Self {
            small_int_bits: 31,
            optimize: 0,
            native_arch: Some(board.native_arch),
            inline_assembler: board.inline_assembler,
            float: board.float,
            heap_bytes: board.heap_bytes,
            error_texts: board.error_texts,
            template_strings: board.template_strings,
            constant_modules: board.constant_modules,
            cross: false,
            debug: false,
            is_interned: &|_| false,
        }
    }

    /// mpy-cross 1.29 with no options.
    pub fn mpy_cross() -> Self {
        Self {
            small_int_bits: 31,
            optimize: 0,
            native_arch: None,
            inline_assembler: true,
            float: FloatWidth::Double,
            heap_bytes: u32::MAX,
            error_texts: ErrorTexts::Detailed,
            template_strings: true,
            constant_modules: &[],
            cross: true,
            debug: false,
            is_interned: &|_| false,
        }
    }

    pub fn parse_options(&self, mode: Mode) -> Options {
        let detailed_errors = self.error_texts == ErrorTexts::Detailed;
        Options { mode, template_strings: self.template_strings, detailed_errors, stub: false }
    }

    /// The processor's inline assembler, if it has one.
    pub fn assembler(&self) -> Option<Assembler> {
        self.native_arch.filter(|_| self.inline_assembler).and_then(Assembler::for_arch)
    }
}
