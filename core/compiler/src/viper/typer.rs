//! The emitter that follows a native or viper function's types, and how its errors are gathered.
//!
//! After an error the board goes on for a while, and a later error replaces the text. So a function with
//! an error is walked twice: once for all that its writer should hear, and once just as the board does it.

use ferrule_syntax::{DeviceError, TextRange, TextSize, TokenKind, Tree};

use super::stack::{Slot, Stack};
use super::{Local, Signature, Type, Types, frame};
use crate::bytecode::Instruction;
use crate::codegen::{Generator, Pass};
use crate::emit::{BytecodeEmitter, Emitter, Label, Note};
use crate::scope::{NameKind, ScopeId, ScopeKind};
use crate::unit::Unit;
use crate::{CodeKind, CompileError};

/// What the board's native emitter carries from one function to the next.
#[derive(Default)]
pub(crate) struct NativeTypes {
    last_tested: Type,
}

/// A function's types and errors. The error at which the board would stop has its `device`.
pub(crate) fn check(
    unit: &mut Unit<'_>,
    id: ScopeId,
    carried: &mut NativeTypes,
) -> (Types, Vec<CompileError>) {
    let mut walk = |last_tested, as_board| {
        let mut typer = Typer::new(unit, id, last_tested, as_board);
        typer.makes_functions = !Generator::run(unit, id, Pass::Native, &mut typer).is_empty();
        typer
    };
    let mut tested = carried.last_tested;
    let mut typer = walk(tested, false);
    // The board's next pass over the function starts with what this one left.
    if typer.last_tested != tested && typer.errors.iter().all(|error| error.device.is_none()) {
        tested = typer.last_tested;
        typer = walk(tested, false);
    }
    carried.last_tested = typer.last_tested;

    let mut errors = std::mem::take(&mut typer.errors);
    errors.dedup_by_key(|error| error.range);
    if let Some(first) = errors.iter().position(|error| error.device.is_some()) {
        let Typer { errors: mut met, error_line, .. } = walk(tested, true);
        met.retain(|error| error.device.is_some());
        let raised = met.iter().position(|it| it.device.as_ref().is_some_and(|it| it.exception == RAISED));
        let stop = match raised {
            Some(raised) => Some(met.swap_remove(raised)),
            None => met.pop().map(|mut last| {
                last.device.iter_mut().for_each(|device| unit.place(device, id, error_line));
                last
            }),
        };
        errors.iter_mut().for_each(|error| error.device = None);
        if let Some(stop) = stop {
            let same = errors.iter().position(|error| error.range == stop.range);
            errors[same.unwrap_or(first)].device = stop.device;
        }
    } else {
        errors.extend(frame::overflow(unit, id, &typer));
    }
    (Types { history: typer.stack.history, ..typer.types }, errors)
}

/// The board raises this at once, with no line, where it only notes other errors.
pub(super) const RAISED: &str = "NotImplementedError";

pub(super) struct Typer<'a> {
    tree: &'a Tree,
    /// In `@micropython.native` code every value is an object.
    pub(super) viper: bool,
    pub(super) cross: bool,
    pub(super) generator: bool,
    /// Whether to go on from an error as the board does, rather than keep quiet about what follows from it.
    pub(super) as_board: bool,
    pub(super) types: Types,
    /// For each local, its kind and where it was last assigned.
    pub(super) names: Vec<(NameKind, Option<TextRange>)>,
    pub(super) stack: Stack,
    /// Of the last operand that `and`, `or` or a chain of comparisons tested. The board takes this
    /// for the type of any one value that a jump leaves on the stack.
    pub(super) last_tested: Type,
    pub(super) makes_functions: bool,
    pub(super) loads_constants: bool,
    /// The labels of the `except` blocks ahead.
    pub(super) handlers: Vec<Label>,
    entering_handler: bool,
    /// The last instruction, unless an expression has ended since.
    pub(super) previous: Option<Instruction>,
    /// The name that the instruction at hand accesses, if the text has it.
    pub(super) name: Option<(&'a str, TextRange)>,
    /// Where the statement or the `yield` at hand starts.
    at: TextSize,
    /// Whether the instruction at hand has an error, or an operand that an error left.
    pub(super) spoiled: bool,
    /// The scope pass has refused some code, so the instructions from there on make no sense.
    lost: bool,
    /// Tells which instructions the bytecode has.
    bytecode: BytecodeEmitter,
    /// Of the instruction at hand, if the bytecode has it.
    pub(super) index: Option<usize>,
    errors: Vec<CompileError>,
    refused: bool,
    error_line: u32,
}

impl<'a> Typer<'a> {
    fn new(unit: &Unit<'a>, id: ScopeId, last_tested: Type, as_board: bool) -> Self {
        let (tree, scope) = (unit.tree, &unit.scopes[id]);
        let viper = scope.code == CodeKind::Viper;
        let signature = match &scope.kind {
            ScopeKind::Function(function) if viper => Signature::read(tree, unit.folded, function),
            _ => Signature::default(),
        };
        let mut locals = vec![Local::default(); scope.frame.locals as usize];
        let mut names = vec![(NameKind::Local, None); locals.len()];
        for name in &scope.names {
            let is_local = name.kind == NameKind::Local && scope.kind.has_locals();
            if is_local || matches!(name.kind, NameKind::Cell | NameKind::Free) {
                let is_object = !viper || name.param.is_some() || name.slot < scope.frame.positional;
                let text = tree.text(name.symbol).to_owned();
                locals[name.slot as usize] =
                    Local { name: text, ty: is_object.then_some(Type::Object), typed_at: None };
                names[name.slot as usize].0 = name.kind;
            }
        }
        for &(param, ty) in &signature.params {
            if let Some(name) = unit.scopes.name(id, param.name) {
                names[name.slot as usize].1 = Some(param.range);
                locals[name.slot as usize].ty = Some(ty);
            }
        }
        Self {
            tree,
            viper,
            cross: unit.profile.cross,
            generator: scope.flags.generator,
            as_board,
            types: Types { locals, returns: signature.returns, ..Types::default() },
            names,
            stack: Stack::default(),
            last_tested,
            makes_functions: false,
            loads_constants: false,
            handlers: Vec::new(),
            entering_handler: false,
            previous: None,
            name: None,
            at: scope.range.start(),
            spoiled: false,
            lost: false,
            bytecode: BytecodeEmitter::default(),
            index: None,
            errors: Vec::new(),
            refused: false,
            error_line: 0,
        }
    }

    /// The best range that is known for the instruction at hand.
    pub(super) fn here(&self) -> TextRange {
        self.name.map_or(TextRange::empty(self.at), |(_, range)| range)
    }

    /// Reports a `ViperTypeError`.
    pub(super) fn fail(&mut self, range: TextRange, text: impl Into<String>, message: String) {
        self.report(range, message, Some(DeviceError::new("ViperTypeError", text, 0)));
    }

    pub(super) fn not_implemented(&mut self, range: TextRange, text: &str, message: String) {
        self.report(range, message, Some(DeviceError::new(RAISED, text, 0)));
    }

    /// Reports code that the board compiles without a word, and that then crashes it or computes nonsense.
    pub(super) fn miscompiled(&mut self, range: TextRange, message: String) {
        self.report(range, message, None);
    }

    fn report(&mut self, mut range: TextRange, message: String, device: Option<DeviceError>) {
        if self.lost || !self.as_board && std::mem::replace(&mut self.spoiled, true) {
            return;
        }
        if range.is_empty() {
            let tokens = &self.tree.tokens;
            let after = &tokens[tokens.partition_point(|token| token.range.start() < range.start())..];
            let token = after.iter().find(|it| it.kind != TokenKind::CloseParen && !it.range.is_empty());
            range = token.map_or(range, |token| token.range);
        }
        self.refused |= device.is_some();
        self.errors.push(CompileError::new(range, message, device));
    }
}

impl Emitter for Typer<'_> {
    fn emit(&mut self, instruction: Instruction) {
        self.bytecode.emit(instruction);
        let written = self.bytecode.instruction_count();
        self.index = Some(self.stack.record_up_to(written)).filter(|&index| index < written);
        self.spoiled = false;
        self.loads_constants |= matches!(instruction, Instruction::LoadConstObj(_))
            || self.cross && matches!(instruction, Instruction::LoadConstString(_));
        self.apply(instruction);
        if instruction.target().is_some() {
            self.stack.settle();
        }
        (self.previous, self.name, self.entering_handler) = (Some(instruction), None, false);
    }

    fn place(&mut self, label: Label) {
        self.bytecode.place(label);
        self.stack.settle();
        self.entering_handler = self.handlers.pop_if(|handler| *handler == label).is_some();
    }

    fn adjust_stack(&mut self, by: i32) {
        let ty = if by == 1 && !self.entering_handler { self.last_tested } else { Type::Object };
        (0..by).for_each(|_| self.stack.push(Slot { ty, range: self.here(), ..Slot::default() }));
        (by..0).for_each(|_| _ = self.stack.pop());
    }

    fn reserve_stack(&mut self, _: i32) {}

    fn note(&mut self, note: Note) {
        match note {
            Note::At(offset) => self.at = offset,
            Note::Name(ident) => self.name = Some((self.tree.text(ident.name), ident.range)),
            Note::Value(range) => {
                self.previous = None;
                self.stack.change_top_range(|_| range);
            }
            Note::Trailer(range) => self.stack.change_top_range(|start| start.cover(range)),
            Note::Refused => self.lost = true,
        }
    }

    fn stops_after_item(&mut self, line: u32) -> bool {
        if self.refused && self.error_line == 0 {
            self.error_line = line;
        }
        self.refused && self.as_board
    }
}
