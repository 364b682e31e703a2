//! One file on its way through the passes.

use std::sync::Arc;

use ferrule_syntax::ast::ParamKind;
use ferrule_syntax::{DeviceError, Symbol, TextRange, Tree};

use crate::bytecode::{Prelude, ScopeFlags};
use crate::codegen::{Generator, Pass};
use crate::debug::{DebugInfo, Local, Stops};
use crate::emit::{BytecodeEmitter, InstructionCount, Tables};
use crate::error::Errors;
use crate::fold::Folded;
use crate::scope::{Frame, NameKind, Scope, ScopeId, ScopeKind, Scopes};
use crate::{Checked, CodeKind, CompileError, CompiledModule, Profile, RawCode};

/// With fewer instructions than this, even of the longest kind, no jump can be too long.
const SAFE_INSTRUCTION_COUNT: usize = 0x4000 / 8;

pub(crate) struct Unit<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) folded: &'a Folded<'a>,
    pub(crate) source_name: &'a str,
    pub(crate) profile: &'a Profile<'a>,
    /// Whether to record the occurrences of names, in code that the board skips too.
    pub(crate) for_editor: bool,
    pub(crate) scopes: Scopes,
    pub(crate) tables: Tables,
    pub(crate) errors: Errors,
    /// Once compiled, the scope of each function, parents before children.
    pub(crate) order: Vec<ScopeId>,
}

impl<'a> Unit<'a> {
    pub(crate) fn new(
        tree: &'a Tree,
        folded: &'a Folded<'a>,
        source_name: &'a str,
        profile: &'a Profile<'a>,
    ) -> Self {
        let mut scopes = Scopes::default();
        scopes.push(Scope {
            kind: ScopeKind::Module(tree.body),
            name: Symbol::MODULE,
            range: TextRange::up_to(tree.tokens.last().map(|end| end.range.end()).unwrap_or_default()),
            parent: None,
            code: CodeKind::Bytecode,
            names: Vec::new(),
            flags: ScopeFlags::default(),
            compiled: true,
            line: tree[tree.body].first().map_or(1, |first| first.line),
            first_child: ScopeId::MODULE,
            frame: Frame::default(),
        });
        let (tables, errors) = (Tables::new(&tree.symbols, source_name), Errors::of_parsing(tree, folded));
        Self {
            tree,
            folded,
            source_name,
            profile,
            for_editor: false,
            scopes,
            tables,
            errors,
            order: Vec::new(),
        }
    }

    pub(crate) fn compile(&mut self) -> Result<CompiledModule, CompileError> {
        self.errors.first()?;
        self.scope_pass();
        self.errors.first()?;
        let native = self.native_pass();
        self.errors.first()?;
        let mut emitter = BytecodeEmitter::default();
        let mut codes: Vec<_> =
            (0..self.scopes.next_id().0).map(|id| self.code(ScopeId(id), &mut emitter)).collect();
        self.errors.first()?;
        native.types.into_iter().for_each(|(id, it)| codes[id.index()].0.viper_types = Some(it));
        native.machine_code.into_iter().for_each(|(id, it)| codes[id.index()].0.machine_code = Some(it));
        let names = self.tables.qstrs.iter().map(|&symbol| self.tree.symbols.bytes(symbol));
        Ok(CompiledModule {
            qstrs: [self.source_name.as_bytes()].into_iter().chain(names).map(Box::from).collect(),
            constants: self
                .tables
                .constants
                .items
                .iter()
                .map(|&value| self.folded.values.export(value))
                .collect(),
            root: nest(&mut codes, ScopeId::MODULE, &mut self.order),
        })
    }

    pub(crate) fn check(mut self) -> Checked {
        self.for_editor = true;
        self.scopes.occurrences.reserve(self.tree.exprs().len());
        let large = self.scope_pass();
        let viper_types = self.native_pass().types;
        if self.errors.first().is_ok() {
            let mut emitter = BytecodeEmitter::default();
            large.into_iter().for_each(|scope| drop(self.code(scope, &mut emitter)));
        }
        for &(range, bytes) in &self.folded.oversized {
            let heap = self.profile.heap_bytes;
            let message =
                format!("this number needs at least {bytes} bytes, and the board's heap has {heap}");
            self.errors.add(range, message, None);
        }
        let constants =
            self.folded.declared.iter().map(|&(name, value)| (name, self.folded.values.export(value)));
        self.scopes.resolve_occurrences(constants);
        Checked { errors: self.errors.into_sorted(), scopes: self.scopes, viper_types }
    }

    /// Finds every scope and name. Gives the scopes that only making their code can prove sound.
    fn scope_pass(&mut self) -> Vec<ScopeId> {
        let mut large = Vec::new();
        let mut scope = ScopeId::MODULE;
        while scope < self.scopes.next_id() {
            let mut count = InstructionCount::default();
            Generator::run(self, scope, Pass::Scope, &mut count);
            self.scopes.capture_lookups(scope);
            let is_bytecode = self.scopes[scope].code == CodeKind::Bytecode;
            if self.scopes[scope].compiled && is_bytecode && count.0 >= SAFE_INSTRUCTION_COUNT {
                large.push(scope);
            }
            scope.0 += 1;
        }
        (0..scope.0).for_each(|id| self.scopes.lay_out(ScopeId(id)));
        large
    }

    /// One scope's code without its children, and which scopes those are.
    fn code(&mut self, id: ScopeId, emitter: &mut BytecodeEmitter) -> (RawCode, Vec<ScopeId>) {
        let prelude = self.prelude(id);
        let children = Generator::run(self, id, Pass::Code, emitter);
        let scope = &self.scopes[id];
        let bytecode = emitter.finish(prelude).unwrap_or_else(|| {
            let message =
                "a branch or loop here spans more bytecode than MicroPython can jump over: split it up";
            let device = DeviceError::new("RuntimeError", "bytecode overflow", 0);
            match scope.code {
                CodeKind::Bytecode => self.errors.add_unplaced(heading(scope), message.to_owned(), device),
                // The board's machine code has no such limit, but ours is made from the bytecode.
                _ => self.errors.add(heading(scope), message.to_owned(), None),
            }
            Vec::new()
        });
        let debug = self.profile.debug.then(|| Arc::new(self.debug_info(scope, emitter.take_stops())));
        (RawCode { kind: scope.code, bytecode, debug, ..RawCode::default() }, children)
    }

    fn debug_info(&self, scope: &Scope, stops: Stops) -> DebugInfo {
        let text = |symbol| String::from_utf8_lossy(self.tree.symbols.bytes(symbol)).into_owned();
        let locals = (scope.names.iter())
            .filter(|name| matches!(name.kind, NameKind::Local | NameKind::Cell | NameKind::Free))
            .map(|name| Local { name: text(name.symbol), slot: name.slot, kind: name.kind })
            // The compiler's own have no name that a program could write.
            .filter(|local| local.name.starts_with(|first: char| first != '*'));
        let declared = if scope.parent.is_none() { &self.folded.declared[..] } else { &[] };
        let constants = declared.iter().map(|&(it, value)| (text(it.name), self.folded.values.export(value)));
        DebugInfo {
            locals: scope.kind.has_locals().then(|| locals.collect()),
            constants: constants.collect(),
            ..stops.finish()
        }
    }

    fn prelude(&mut self, id: ScopeId) -> Prelude {
        let scope @ Scope { names, frame, .. } = &self.scopes[id];
        // The arguments before the named ones are the free variables and a comprehension's iterable.
        let named =
            || names.iter().filter(|name| name.param == Some(ParamKind::Plain)).map(|name| name.symbol);
        let hidden = (frame.positional + frame.keyword_only) as usize - named().count();
        let arg_names = std::iter::repeat_n(Symbol::STAR, hidden).chain(named());
        let cells =
            names.iter().filter(|name| name.kind == NameKind::Cell).map(|name| u8::try_from(name.slot));
        Prelude {
            n_state: frame.locals,
            n_exc_stack: frame.exception_depth,
            flags: scope.flags,
            n_pos_args: frame.positional,
            n_kwonly_args: frame.keyword_only,
            n_def_pos_args: frame.defaults,
            name: self.tables.qstr(scope.name),
            arg_names: arg_names.map(|name| self.tables.qstr(name)).collect(),
            lines: Vec::new(),
            cells: cells.collect::<Result<_, _>>().unwrap_or_else(|_| {
                let message =
                    "a function whose variables are used by inner functions can have at most 256 of them";
                self.errors.add(heading(scope), message.to_owned(), None);
                Vec::new()
            }),
        }
    }
}

/// Where to show an error that concerns a whole scope.
pub(crate) fn heading(scope: &Scope) -> TextRange {
    match scope.kind {
        ScopeKind::Function(function) => function.name.range,
        ScopeKind::Class(class) => class.name.range,
        _ => TextRange::empty(scope.range.start()),
    }
}

fn nest(codes: &mut [(RawCode, Vec<ScopeId>)], id: ScopeId, order: &mut Vec<ScopeId>) -> RawCode {
    order.push(id);
    let (code, children) = std::mem::take(&mut codes[id.index()]);
    RawCode { children: children.into_iter().map(|child| nest(codes, child, order)).collect(), ..code }
}
