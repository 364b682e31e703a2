//! The walk over one scope's tree that yields its instructions.
//!
//! The scope pass is the same walk as the one that makes code. So it meets errors in the board's order,
//! and numbers QSTRs and constants as the board does.

mod call;
mod control;
mod definition;
mod expression;
mod name;
mod native;
mod statement;
mod target;

use ferrule_syntax::ast::{Block, ExprId};
use ferrule_syntax::{DeviceError, Symbol, TextRange, Tree};

use crate::bytecode::Instruction;
use crate::debug::StopKind;
use crate::emit::{Emitter, Label, Note};
use crate::fold::Folded;
use crate::scope::{Scope, ScopeId};
use crate::unit::Unit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    Scope,
    /// Finds the types and errors of a native or viper function.
    Native,
    Code,
}

pub(crate) struct Generator<'g, 'a> {
    unit: &'g mut Unit<'a>,
    tree: &'a Tree,
    folded: &'a Folded<'a>,
    emitter: &'g mut dyn Emitter,
    pass: Pass,
    scope: ScopeId,
    /// The scopes that `MakeFunction` and `MakeClosure` index.
    children: Vec<ScopeId>,
    next_child: ScopeId,
    next_label: Label,
    innermost_loop: Option<control::Loop>,
    open_blocks: u32,
    /// In code that the board skips, which is walked only to find names for the editor.
    skipping: bool,
    /// In a block whose header is broken, where errors would be guesses.
    unsure: bool,
    /// In code that the board does not reach after its first error, and that so gives that error no line.
    abandoned: bool,
}

impl<'g, 'a> Generator<'g, 'a> {
    /// Walks a scope, and gives its children in the order in which the instructions number them.
    pub(crate) fn run(
        unit: &'g mut Unit<'a>,
        scope: ScopeId,
        pass: Pass,
        emitter: &'g mut dyn Emitter,
    ) -> Vec<ScopeId> {
        if pass == Pass::Scope {
            unit.scopes.get_mut(scope).first_child = unit.scopes.next_id();
        }
        let mut generator = Self {
            tree: unit.tree,
            folded: unit.folded,
            emitter,
            pass,
            scope,
            children: Vec::new(),
            next_child: unit.scopes[scope].first_child,
            next_label: 0,
            innermost_loop: None,
            open_blocks: 0,
            skipping: !unit.scopes[scope].compiled,
            unsure: false,
            abandoned: false,
            unit,
        };
        generator.scope_body();
        generator.unit.errors.locate(generator.unit.scopes[scope].line);
        generator.children
    }

    fn current(&self) -> &Scope {
        &self.unit.scopes[self.scope]
    }

    /// The current scope, if this walk is the one that fills it in.
    fn describing(&mut self) -> Option<&mut Scope> {
        (self.pass == Pass::Scope && !self.skipping).then(|| self.unit.scopes.get_mut(self.scope))
    }

    #[inline]
    fn emit(&mut self, instruction: Instruction) {
        self.emitter.emit(instruction);
    }

    fn emit_all<const N: usize>(&mut self, instructions: [Instruction; N]) {
        instructions.into_iter().for_each(|instruction| self.emit(instruction));
    }

    #[inline]
    fn emit_named(&mut self, instruction: fn(u32) -> Instruction, name: Symbol) {
        let index = self.unit.tables.qstr(name);
        self.emit(instruction(index));
    }

    #[inline]
    fn set_line(&mut self, line: u32) {
        if self.unit.profile.optimize < 3 {
            self.emitter.set_line(line);
        }
    }

    #[inline]
    fn stop(&mut self, line: u32, kind: StopKind) {
        if self.unit.profile.debug {
            self.emitter.stop(line, kind, false);
        }
    }

    /// In the line where `range` starts.
    fn stop_at_token(&mut self, range: TextRange, kind: StopKind) {
        let tokens = &self.tree.tokens;
        if self.unit.profile.debug
            && let Some(token) = tokens.get(tokens.partition_point(|it| it.range.end() <= range.start()))
        {
            self.stop(token.line, kind);
        }
    }

    /// The loop in this line decides on its next turn.
    fn stop_at_turn(&mut self, line: u32) {
        if self.unit.profile.debug {
            self.emitter.stop(line, StopKind::Statement, true);
        }
    }

    /// As `set_line`, for a part of a statement.
    #[inline]
    fn continue_in_line(&mut self, line: u32) {
        self.set_line(line);
        self.stop(line, StopKind::Continuation);
    }

    fn labels<const N: usize>(&mut self) -> [Label; N] {
        self.next_label += N as u32;
        std::array::from_fn(|index| self.next_label - 1 - index as u32)
    }

    fn place(&mut self, label: Label) {
        self.emitter.place(label);
    }

    fn adjust_stack(&mut self, by: i32) {
        self.emitter.adjust_stack(by);
    }

    /// Walks code that the board drops, if an editor wants the names in it.
    fn skipped(&mut self, walk: impl FnOnce(&mut Self)) {
        if self.unit.for_editor && self.pass == Pass::Scope {
            let before = std::mem::replace(&mut self.skipping, true);
            walk(self);
            self.skipping = before;
        }
    }

    fn skip(&mut self, expr: ExprId) {
        self.skipped(|g| g.expression(expr));
    }

    fn skip_block(&mut self, block: Block) {
        self.skipped(|g| g.block(block));
    }

    /// Walks items as the board walks a list of nodes: an error with no line yet takes that of its item.
    fn each_locating<T>(
        &mut self,
        items: &[T],
        line: impl Fn(&Self, &T) -> u32,
        walk: impl Fn(&mut Self, &T),
    ) {
        let before = self.abandoned;
        for item in items {
            walk(self, item);
            if self.pass == Pass::Native && self.emitter.stops_after_item(line(self, item)) {
                break;
            }
            if self.unit.errors.lacks_line() && !self.abandoned && !self.skipping {
                self.unit.errors.locate(line(self, item));
                self.abandoned = true;
            }
        }
        self.abandoned = before;
    }

    /// Reports what the board calls a `SyntaxError` with `text`. `line` is 0 if its node has none.
    #[cold]
    fn error(&mut self, range: TextRange, line: u32, text: &str, message: impl Into<String>) {
        self.report(range, Some(DeviceError::syntax(text, line)), message.into());
    }

    /// Refuses code that the board compiles wrongly, because a count overflows its byte.
    #[cold]
    fn refuse(&mut self, range: TextRange, what: &str) {
        self.report(range, None, format!("MicroPython's bytecode has room for at most {what}"));
    }

    fn report(&mut self, range: TextRange, device: Option<DeviceError>, message: String) {
        if self.pass == Pass::Native {
            self.note(Note::Refused);
        } else if !self.skipping && !self.unsure && !self.tree.is_broken(range) {
            let function = Some(self.tree.text(self.current().name).to_owned());
            self.unit.errors.add(range, message, device.map(|device| DeviceError { function, ..device }));
        }
    }
}
