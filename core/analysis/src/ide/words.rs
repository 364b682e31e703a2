//! The instructions and operands of PIO programs and of the inline assemblers.

use std::collections::BTreeMap;

use ferrule_compiler::scope::{ScopeId, ScopeKind};
use ferrule_compiler::{CodeKind, Profile};
use ferrule_syntax::{TextRange, TextSize, Token, TokenKind};

use super::{Description, NameRole};
use crate::code::Code;

/// A name, its ways to be called with `|` between them, and what it does.
#[rustfmt::skip]
const PIO_INSTRUCTIONS: &[(&str, &str, &str)] = &[
    ("jmp", "label|condition, label", "Goes to a label, always or only if the condition holds."),
    ("wait", "polarity, source, index", "Stalls until a `gpio`, `pin` or `irq` has the level `polarity`."),
    ("in_", "source, bit_count", "Shifts 1 to 32 bits from the source into the input shift register."),
    ("out", "destination, bit_count", "Shifts 1 to 32 bits from the output shift register to the destination."),
    ("push", "|mode|iffull, mode", "Moves the input shift register to the receive FIFO, and clears it."),
    ("pull", "|mode|ifempty, mode", "Loads the output shift register from the transmit FIFO."),
    ("mov", "destination, source", "Copies a value, which `invert` or `reverse` can change on the way."),
    ("irq", "index|mode, index", "Raises an interrupt flag. With `block` it waits for the flag to clear, and `clear` clears it."),
    ("set", "destination, value", "Writes a value from 0 to 31 to `pins`, `pindirs`, `x` or `y`."),
    ("nop", "", "Does nothing for one cycle, and can still delay or side-set."),
    ("word", "instruction|instruction, label", "Adds an instruction given as its 16 bits."),
    ("label", "name", "Names the next instruction, for `jmp`."),
    ("wrap_target", "", "Marks where the program goes on after `wrap`."),
    ("wrap", "", "Goes back to `wrap_target` after the instruction above, at no cost in cycles."),
    ("invert", "source", "For `mov`: the source with every bit flipped."),
    ("reverse", "source", "For `mov`: the source with its bits in the opposite order."),
    ("rel", "index", "An interrupt flag's index, counted from this state machine's number."),
];

const PIO_OPERANDS: &[(&str, &str)] = &[
    ("pins", "The pins that are mapped for this kind of instruction."),
    ("pindirs", "The directions of the mapped pins: 1 is output."),
    ("pin", "For `jmp`: if the jump pin is high. For `wait`: a pin counted from the first input pin."),
    ("gpio", "For `wait`: a pin by its GPIO number."),
    ("x", "The scratch register X."),
    ("y", "The scratch register Y."),
    ("null", "Zeros when read, and nowhere when written."),
    ("pc", "The program counter. Writing it jumps."),
    ("status", "All ones or all zeros, by how full a FIFO is."),
    ("isr", "The input shift register."),
    ("osr", "The output shift register."),
    ("exec", "Runs the value as the next instruction."),
    ("not_x", "For `jmp`: if X is zero."),
    ("not_y", "For `jmp`: if Y is zero."),
    ("x_dec", "For `jmp`: if X is not zero. X goes down by one either way."),
    ("y_dec", "For `jmp`: if Y is not zero. Y goes down by one either way."),
    ("x_not_y", "For `jmp`: if X and Y differ."),
    ("not_osre", "For `jmp`: if the output shift register is not empty."),
    ("block", "Stalls until the FIFO is ready, or until the interrupt flag is cleared."),
    ("noblock", "Goes on without waiting."),
    ("iffull", "For `push`: only once the push threshold is reached."),
    ("ifempty", "For `pull`: only once the pull threshold is reached."),
    ("clear", "For `irq`: clears the flag in place of raising it."),
];

/// What can follow a PIO instruction and a dot.
pub const PIO_SUFFIXES: &[(&str, &str, &str)] = &[
    ("side", "value", "Sets the side-set pins as the instruction starts."),
    ("delay", "cycles", "Waits so many cycles after the instruction, as `[cycles]` does."),
];

#[derive(Clone)]
pub struct Word {
    /// The operands of each way to call it. An operand or a register has none.
    pub forms: Vec<Vec<String>>,
    summary: String,
}

impl Word {
    pub fn pio_instruction(&(name, forms, summary): &(&str, &str, &str)) -> (String, Self) {
        let operands = |form: &str| form.split_terminator(", ").map(str::to_owned).collect();
        (
            name.to_owned(),
            Self { forms: forms.split('|').map(operands).collect(), summary: format!("PIO. {summary}") },
        )
    }

    pub fn role(&self) -> NameRole {
        if self.forms.is_empty() { NameRole::Operand } else { NameRole::Instruction }
    }

    pub fn describe(&self, name: &str) -> Description {
        let calls: Vec<_> =
            self.forms.iter().map(|operands| format!("{name}({})", operands.join(", "))).collect();
        let signature = if calls.is_empty() { name.to_owned() } else { calls.join("\n") };
        Description { signature, summary: self.summary.clone(), docstring: None }
    }
}

/// A function whose body is in a language of its own.
pub struct Program {
    pub body: TextRange,
    pub is_pio: bool,
    pub words: BTreeMap<String, Word>,
}

impl Program {
    /// The one that `scope` is, or is in.
    pub fn around(code: &Code<'_>, scope: ScopeId) -> Option<Self> {
        std::iter::successors(Some(scope), |&it| code.scopes[it].parent).find_map(|it| Self::of(code, it))
    }

    pub fn of(code: &Code<'_>, scope: ScopeId) -> Option<Self> {
        let scope = &code.scopes[scope];
        let ScopeKind::Function(function) = scope.kind else { return None };
        let body = TextRange::empty(function.name.range.end()).cover_offset(scope.range.end());
        if code.has_decorator(&function, "asm_pio") {
            let operands = PIO_OPERANDS.iter().map(|&(name, summary)| {
                (name.to_owned(), Word { forms: Vec::new(), summary: format!("PIO. {summary}") })
            });
            let words = PIO_INSTRUCTIONS.iter().map(Word::pio_instruction).chain(operands).collect();
            return Some(Self { body, is_pio: true, words });
        }
        let assembler =
            Profile::for_board(code.board).assembler().filter(|_| scope.code == CodeKind::Assembler)?;
        let word = |noun: &str| Word {
            forms: Vec::new(),
            summary: format!("{noun} of `{}`", assembler.decorator()),
        };
        let mut words: BTreeMap<_, _> =
            assembler.registers().into_iter().map(|it| (it, word("Register"))).collect();
        for mnemonic in assembler.mnemonics() {
            words.entry(mnemonic.name).or_insert_with(|| word("Instruction")).forms.push(mnemonic.operands);
        }
        Some(Self { body, is_pio: false, words })
    }

    /// What a token means, unless it is an attribute or a PIO program's own variable.
    pub fn word(&self, code: &Code<'_>, token: &Token) -> Option<&Word> {
        let is_global =
            || code.occurrence_at(token.range.start()).is_some_and(|it| it.owner == ScopeId::MODULE);
        let is_word = token.kind == TokenKind::Name
            && self.body.contains_range(token.range)
            && (!self.is_pio || is_global());
        self.words.get(code.tree.text(is_word.then(|| token.symbol())?))
    }

    /// What `label(…)` declares, as tokens: strings in PIO, and names in assembler.
    pub fn labels<'db>(&self, code: &Code<'db>) -> impl Iterator<Item = &'db Token> + use<'db> {
        let tree = code.tree;
        tree.tokens_in(self.body).array_windows().filter_map(|[callee, open, label]| {
            let is_call = callee.kind == TokenKind::Name && open.kind == TokenKind::OpenParen;
            let is_label = is_call && tree.text(callee.symbol()) == "label";
            (is_label && matches!(label.kind, TokenKind::Name | TokenKind::Str)).then_some(label)
        })
    }
}

/// The word that the cursor is in or just after.
pub fn word_at<'db>(code: &Code<'db>, offset: TextSize) -> Option<(&'db Token, Word)> {
    let token = code.token_at(code.word_before(offset).start())?;
    let program = Program::around(code, code.scope_around(token.range.start()))?;
    Some((token, program.word(code, token)?.clone()))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::dialects;

    #[test]
    fn every_pio_name_is_described() {
        let described = PIO_INSTRUCTIONS.iter().map(|it| it.0).chain(PIO_OPERANDS.iter().map(|it| it.0));
        assert_eq!(described.collect::<BTreeSet<_>>(), dialects::PIO_NAMES.iter().copied().collect());
    }
}
