//! What the code generator writes to.

mod bytecode;

pub(crate) use bytecode::BytecodeEmitter;
use ferrule_syntax::ast::Ident;
use ferrule_syntax::{Symbol, Symbols, TextRange, TextSize};

use crate::bytecode::Instruction;
use crate::debug::StopKind;
use crate::fold::{Numbered, Value};

/// A place in one function's code. Instructions that reach an emitter jump to labels, not to offsets.
pub(crate) type Label = u32;

/// Receives one function's code as stack instructions, unreachable ones too.
pub(crate) trait Emitter {
    /// An `UnwindJump` may leave no block at all: every `break` and `continue` is one.
    fn emit(&mut self, instruction: Instruction);

    fn place(&mut self, _label: Label) {}

    /// Corrects the depth of the stack where control flow makes it differ from the sum of the effects.
    fn adjust_stack(&mut self, _by: i32) {}

    /// What follows comes from this line. A line below an earlier one has no effect.
    fn set_line(&mut self, _line: u32) {}

    /// A debugger can stop before what follows. A loop's next turn counts even in the line of the last stop.
    fn stop(&mut self, _line: u32, _kind: StopKind, _is_turn: bool) {}

    /// Keeps room on the stack for values that only the interpreter puts there, or gives it back.
    fn reserve_stack(&mut self, by: i32) {
        self.adjust_stack(by);
    }

    /// Only in `Pass::Native`.
    fn note(&mut self, _note: Note) {}

    /// Only in `Pass::Native`. An item of a list of nodes has ended: whether to skip the rest.
    fn stops_after_item(&mut self, _line: u32) -> bool {
        false
    }
}

/// Where in the text the instructions come from.
#[derive(Clone, Copy)]
pub(crate) enum Note {
    /// A statement, a `yield` or an `await` starts here.
    At(TextSize),
    /// The next instruction accesses this name.
    Name(Ident),
    /// The top of the stack is the value of this text.
    Value(TextRange),
    /// The text of the top of the stack goes on through this call, index or attribute.
    Trailer(TextRange),
    /// The scope pass has reported an error here.
    Refused,
}

/// The scope pass needs no code, but its amount tells whether a jump could be too long.
#[derive(Default)]
pub(crate) struct InstructionCount(pub(crate) usize);

impl Emitter for InstructionCount {
    fn emit(&mut self, _: Instruction) {
        self.0 += 1;
    }
}

/// The module's QSTRs and constants, numbered in the order of their first use.
pub(crate) struct Tables {
    /// For each symbol, its index as a QSTR.
    indexes: Vec<Option<u32>>,
    /// The QSTRs after the source's name.
    pub(crate) qstrs: Vec<Symbol>,
    pub(crate) constants: Numbered<Value>,
}

impl Tables {
    pub(crate) fn new(symbols: &Symbols, source_name: &str) -> Self {
        let mut indexes = vec![None; symbols.count()];
        if let Some(symbol) = symbols.find(source_name) {
            indexes[symbol.index()] = Some(0);
        }
        Self { indexes, qstrs: Vec::new(), constants: Numbered::default() }
    }

    #[inline]
    pub(crate) fn qstr(&mut self, symbol: Symbol) -> u32 {
        *self.indexes[symbol.index()].get_or_insert_with(|| {
            self.qstrs.push(symbol);
            self.qstrs.len() as u32
        })
    }
}
