//! ## `pio`
//!
//! A fault in a program for `rp2.asm_pio`. What the assembler refuses is an error. It checks little, and
//! turns a wrong operand into some other instruction without a word: that is a warning.
//!
//! ```python
//! import rp2
//! @rp2.asm_pio()
//! def count():
//!     set(x, 100)
//! ```
//!
//! ```python
//! import rp2
//! @rp2.asm_pio()
//! def count():
//!     set(x, 31)
//! ```
//!
//! It checks the number, kind and range of each instruction's operands; labels that are missing or repeated;
//! a delay that does not fit beside the side-set bits; `.side()` with no `sideset_init` or with too large a
//! value; and a length of more than 32 instructions. A global that the program cannot see is an
//! `undefined-name`.

use std::ops::RangeInclusive;

use ferrule_compiler::scope::{ScopeId, ScopeKind};
use ferrule_syntax::ast::{
    Arg, ArgKind, BinaryOp, Block, ExprId, ExprKind, Function, StmtKind, Trailer, TrailerKind,
};
use ferrule_syntax::{Child, TextRange};
use rustc_hash::FxHashSet;

use super::Context;
use super::suggestions::{self, Suggestion};
use crate::code::attribute;
use crate::diagnostic::{Diagnostic, Severity};
use crate::dialects::PIO_NAMES;
use crate::types::{Literal, Type};

pub const CODE: &str = "pio";

const MAX_INSTRUCTIONS: i64 = 32;

/// Shared by the delay and the side-set.
const SPARE_BITS: u32 = 5;

enum Operand {
    Word(&'static [&'static str]),
    /// With the severity of a number outside the range.
    Number(RangeInclusive<i64>, Severity),
    /// The number of an interrupt flag.
    Flag,
    Label,
    Any,
}

use Operand::{Any, Flag, Label, Number, Word};

const BITS: Operand = Number(1..=32, Severity::Error);
const FIVE_BITS: Operand = Number(0..=31, Severity::Warning);
const PUSH: Operand = Word(&["block", "noblock", "iffull"]);
const PULL: Operand = Word(&["block", "noblock", "ifempty"]);
const MOV_SOURCES: &[&str] = &["pins", "x", "y", "null", "status", "isr", "osr"];

/// Each way to write each word that can be called.
const FORMS: &[(&str, &[Operand])] = &[
    ("wrap_target", &[]),
    ("wrap", &[]),
    ("label", &[Any]),
    ("word", &[Any]),
    ("word", &[Any, Label]),
    ("nop", &[]),
    ("jmp", &[Label]),
    ("jmp", &[Word(&["not_x", "x_dec", "not_y", "y_dec", "x_not_y", "pin", "not_osre"]), Label]),
    ("wait", &[Number(0..=1, Severity::Warning), Word(&["gpio", "pin", "irq"]), FIVE_BITS]),
    ("in_", &[Word(&["pins", "x", "y", "null", "isr", "osr"]), BITS]),
    ("out", &[Word(&["pins", "x", "y", "null", "pindirs", "pc", "isr", "exec"]), BITS]),
    ("push", &[]),
    ("push", &[PUSH]),
    ("push", &[PUSH, PUSH]),
    ("pull", &[]),
    ("pull", &[PULL]),
    ("pull", &[PULL, PULL]),
    ("mov", &[Word(&["pins", "x", "y", "exec", "pc", "isr", "osr"]), Word(MOV_SOURCES)]),
    ("irq", &[Flag]),
    ("irq", &[Word(&["block", "noblock", "clear"]), Flag]),
    ("set", &[Word(&["pins", "x", "y", "pindirs"]), FIVE_BITS]),
];

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for (_, scope) in cx.code.scopes.iter() {
        if let ScopeKind::Function(function) = scope.kind
            && cx.code.has_decorator(&function, "asm_pio")
            && !cx.code.tree.is_broken(scope.range)
        {
            let mut program = Program { cx, found, lines: Vec::new(), length: 0, is_plain: true };
            program.read(function.body, Some(1));
            program.check(&function);
        }
    }
}

/// `word(args)` and what follows it.
#[derive(Clone, Copy)]
struct Line<'db> {
    word: &'db str,
    range: TextRange,
    args: &'db [Arg],
    suffixes: &'db [Trailer],
    /// Whether it is assembled whenever the program is.
    is_certain: bool,
}

impl Line<'_> {
    fn is_instruction(&self) -> bool {
        !matches!(self.word, "wrap_target" | "wrap" | "label")
    }
}

struct Program<'a, 'db> {
    cx: &'a Context<'db>,
    found: &'a mut Vec<Diagnostic>,
    lines: Vec<Line<'db>>,
    /// At least this many instructions.
    length: i64,
    /// Whether `lines` holds all that the program does.
    is_plain: bool,
}

impl<'db> Program<'_, 'db> {
    /// `times` is how often the block runs, if that is known.
    fn read(&mut self, block: Block, times: Option<i64>) {
        let (cx, tree) = (self.cx, self.cx.code.tree);
        for stmt in tree[block].iter().filter(|it| cx.types.is_reachable(it.range)) {
            let mut inner = None;
            match stmt.kind {
                StmtKind::Expr(expr) => match self.line(expr, times.is_some_and(|it| it > 0)) {
                    Some(line) => {
                        self.length =
                            self.length.saturating_add(times.filter(|_| line.is_instruction()).unwrap_or(0));
                        self.lines.push(line);
                    }
                    None => self.is_plain &= matches!(tree[expr].kind, ExprKind::Str(_)),
                },
                StmtKind::For(it) => {
                    let count = cx.call(it.iterable).filter(|call| {
                        call.args.len() == 1 && cx.code.name(call.chain.base) == Some("range")
                    });
                    inner = count.and_then(|call| times?.checked_mul(cx.int(call.positional(0)?)?.max(0)));
                }
                StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue => self.is_plain = false,
                _ => {}
            }
            tree.each_child_of_stmt(stmt, |child| {
                if let Child::Block(block) = child {
                    self.read(block, inner.take());
                }
            });
        }
    }

    fn line(&self, expr: ExprId, is_certain: bool) -> Option<Line<'db>> {
        let (tree, chain) = (self.cx.code.tree, self.cx.chain(expr)?);
        let word = self.word(chain.base).filter(|word| FORMS.iter().any(|it| it.0 == *word))?;
        let ([Trailer { kind: TrailerKind::Call(args), .. }], suffixes) = chain.trailers.split_at(1) else {
            return None;
        };
        Some(Line { word, range: tree[chain.base].range, args: &tree[*args], suffixes, is_certain })
    }

    /// One of the assembler's names, unless a variable of the program hides it.
    fn word(&self, expr: ExprId) -> Option<&'db str> {
        let code = &self.cx.code;
        let name = code.name(expr).filter(|it| PIO_NAMES.contains(it))?;
        code.occurrence_at(code.tree[expr].range.start())
            .filter(|it| it.owner == ScopeId::MODULE && it.evaluated)
            .map(|_| name)
    }

    fn report(&mut self, severity: Severity, range: TextRange, message: String) {
        self.found.push(Diagnostic::new(severity, CODE, range, message));
    }

    fn check(&mut self, function: &Function) {
        let lines = std::mem::take(&mut self.lines);
        let labels = self.labels(&lines);
        let side_pins = self.side_pins(function);
        // If any instruction lacks a side-set, one more bit says which have one.
        let is_optional =
            lines.iter().any(|it| it.is_instruction() && it.is_certain && self.suffix(it, "side").is_none());
        for line in &lines {
            self.operands(line, labels.as_deref());
            self.suffixes(line, side_pins, is_optional);
        }
        if self.length > MAX_INSTRUCTIONS && self.is_plain {
            let message = format!(
                "this program has {} instructions, and a PIO block holds {MAX_INSTRUCTIONS}",
                self.length
            );
            self.report(Severity::Error, function.name.range, message);
        }
    }

    /// `None` if some are not known.
    fn labels(&mut self, lines: &[Line<'db>]) -> Option<Vec<String>> {
        let (mut labels, mut certain) = (self.is_plain.then(Vec::new), FxHashSet::default());
        for line in lines.iter().filter(|it| it.word == "label") {
            let label = line.args.first().and_then(|it| self.label(it.value));
            if let Some(label) = label.as_ref().filter(|&it| line.is_certain && !certain.insert(it.clone())) {
                self.report(
                    Severity::Error,
                    line.args[0].range,
                    format!("the label {label:?} is there already"),
                );
            }
            match (&mut labels, label) {
                (Some(labels), Some(label)) => labels.push(label),
                _ => labels = None,
            }
        }
        labels
    }

    fn label(&self, expr: ExprId) -> Option<String> {
        self.cx.text(expr).or_else(|| self.cx.int(expr).map(|it| it.to_string()))
    }

    fn operands(&mut self, line: &Line<'db>, labels: Option<&[String]>) {
        if line.args.iter().any(|it| it.kind != ArgKind::Positional) {
            return;
        }
        let forms = || FORMS.iter().filter(|it| it.0 == line.word).map(|it| it.1);
        let Some(form) = forms().find(|it| it.len() == line.args.len()) else {
            let counts: Vec<_> = forms().map(|it| it.len().to_string()).collect();
            let message =
                format!("`{}` takes {} operands, not {}", line.word, counts.join(" or "), line.args.len());
            return self.report(Severity::Error, line.range, message);
        };
        for (operand, arg) in form.iter().zip(line.args) {
            match operand {
                Word(allowed) => {
                    let modified = self
                        .cx
                        .call(arg.value)
                        .filter(|it| matches!(self.word(it.chain.base), Some("invert" | "reverse")));
                    let word = self.word(modified.and_then(|it| it.positional(0)).unwrap_or(arg.value));
                    if let Some(word) = word.filter(|it| !allowed.contains(it)) {
                        let message = format!(
                            "`{}` cannot take `{word}` here, only `{}`",
                            line.word,
                            allowed.join("`, `")
                        );
                        self.report(Severity::Warning, arg.range, message);
                    }
                }
                Number(range, severity) => {
                    let (low, high) = (range.start(), range.end());
                    let message = || format!("`{}` needs a number from {low} to {high} here", line.word);
                    match (self.word(arg.value), self.cx.int(arg.value)) {
                        (Some(_), _) => self.report(Severity::Warning, arg.range, message()),
                        (None, Some(value)) if !range.contains(&value) => {
                            self.report(*severity, arg.range, message())
                        }
                        _ => {}
                    }
                }
                Flag => {
                    // Above the flag's three bits are `rel`'s, and on the RP2350 one for a neighbouring block.
                    let bits = if self.cx.code.board.has_any("rp2350") { 0x1f } else { 0x17 };
                    if self.cx.int(arg.value).is_some_and(|it| it & !bits != 0) {
                        self.report(
                            Severity::Warning,
                            arg.range,
                            "the interrupt flags are 0 to 7".to_owned(),
                        );
                    }
                }
                Label => self.jump(arg, labels),
                Any => {}
            }
        }
    }

    fn jump(&mut self, arg: &Arg, labels: Option<&[String]>) {
        if let Some(word) = self.word(arg.value) {
            return self.report(Severity::Error, arg.range, format!("a label is needed here, not `{word}`"));
        }
        let (Some(labels), Some(label)) = (labels, self.label(arg.value)) else { return };
        if labels.len() <= MAX_INSTRUCTIONS as usize * 2 && !labels.contains(&label) {
            let diagnostic =
                Diagnostic::error(CODE, arg.range, format!("the program has no label {label:?}"));
            let meant = suggestions::closest(&label, labels.iter().map(String::as_str));
            self.found.push(match meant {
                Some(meant) => Suggestion::meant(arg.range, &format!("{meant:?}")).attach(diagnostic),
                None => diagnostic,
            });
        }
    }

    /// The argument of `.name(…)`.
    fn suffix(&self, line: &Line<'db>, name: &str) -> Option<ExprId> {
        let tree = self.cx.code.tree;
        line.suffixes.windows(2).find_map(|pair| match pair[1].kind {
            TrailerKind::Call(args) if tree.text(attribute(pair[0].kind)?.name) == name => {
                Some(tree[args].first()?.value)
            }
            _ => None,
        })
    }

    fn suffixes(&mut self, line: &Line<'db>, side_pins: Option<u32>, is_optional: bool) {
        let (cx, tree) = (self.cx, self.cx.code.tree);
        if let (Some(side), Some(pins)) = (self.suffix(line, "side"), side_pins) {
            if pins == 0 {
                self.report(
                    Severity::Error,
                    tree[side].range,
                    "`.side` needs `sideset_init` in `asm_pio`".to_owned(),
                );
            } else if cx.int(side).is_some_and(|it| !(0..1 << pins).contains(&it)) {
                let message = format!("the side-set pins hold a number from 0 to {}", (1 << pins) - 1);
                self.report(Severity::Warning, tree[side].range, message);
            }
        }
        let indexed = line
            .suffixes
            .iter()
            .find_map(|it| if let TrailerKind::Index(index) = it.kind { Some(index) } else { None });
        let taken = side_pins.filter(|&it| it > 0).map_or(0, |pins| pins + u32::from(is_optional));
        let longest = (1 << SPARE_BITS.saturating_sub(taken)) - 1;
        if let Some(delay) =
            indexed.or(self.suffix(line, "delay")).filter(|&it| cx.int(it).is_some_and(|it| it > longest))
        {
            let reason = if taken > 0 {
                format!(", as the side-set takes {taken} of its {SPARE_BITS} bits")
            } else {
                String::new()
            };
            self.report(
                Severity::Error,
                tree[delay].range,
                format!("a delay can be at most {longest}{reason}"),
            );
        }
    }

    /// How many pins `sideset_init` names, if that is known.
    fn side_pins(&self, function: &Function) -> Option<u32> {
        let (cx, tree) = (self.cx, self.cx.code.tree);
        let decorator = cx.call(*tree[function.decorators].last()?).filter(|it| !it.has_spread())?;
        let Some(pins) = decorator.keyword(&cx.code, "sideset_init") else { return Some(0) };
        let count = |expr: ExprId| match (tree[expr].kind, cx.types.of(expr)) {
            (ExprKind::List(items), _) => Some(items.len() as i64),
            (_, Type::Tuple(items)) => Some(items.len() as i64),
            _ => None,
        };
        let count = match (tree[pins].kind, cx.types.constant(pins)) {
            (_, Some(Literal::None)) => 0,
            (_, Some(Literal::Int(_) | Literal::Any("int"))) => 1,
            (ExprKind::Binary { first, rest }, _)
                if rest.len() == 1 && tree[rest][0].op == BinaryOp::Multiply =>
            {
                count(first)?.checked_mul(cx.int(tree[rest][0].value)?)?
            }
            _ => count(pins)?,
        };
        u32::try_from(count).ok().filter(|&it| it <= SPARE_BITS)
    }
}
