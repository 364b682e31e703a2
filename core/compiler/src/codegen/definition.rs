//! Functions, classes, lambdas and comprehensions: the code that makes each, and the code inside it.

use ferrule_syntax::ast::*;
use ferrule_syntax::{Mode, Symbol, TextRange};

use super::call::Callee;
use super::{Generator, Pass};
use crate::CodeKind;
use crate::bytecode::{Collection, ITER_SLOTS, Instruction as I, ScopeFlags};
use crate::debug::StopKind;
use crate::scope::{Access, Frame, NameKind, Scope, ScopeId, ScopeKind};

/// The hidden parameter through which a comprehension gets its first iterable.
const ITERABLE: Symbol = Symbol::EMPTY;

impl Generator<'_, '_> {
    /// The next scope inside this one, which the scope pass makes and later passes find again.
    fn child(
        &mut self,
        kind: ScopeKind,
        name: Symbol,
        range: TextRange,
        line: u32,
        code: CodeKind,
    ) -> ScopeId {
        if self.pass == Pass::Scope {
            let generator = matches!(kind, ScopeKind::Function(Function { is_async: true, .. }));
            self.unit.scopes.push(Scope {
                kind,
                name,
                range,
                parent: Some(self.scope),
                code,
                names: Vec::new(),
                flags: ScopeFlags { generator, ..ScopeFlags::default() },
                compiled: !self.skipping,
                line,
                first_child: ScopeId::MODULE,
                frame: Frame::default(),
            });
        }
        loop {
            let child = self.next_child;
            self.next_child.0 += 1;
            if self.pass == Pass::Scope || self.unit.scopes[child].compiled {
                return child;
            }
        }
    }

    fn make_function(&mut self, child: ScopeId, has_defaults: bool) {
        let index = self.children.len() as u32;
        self.children.push(child);
        let Scope { frame, range, .. } = &self.unit.scopes[child];
        frame.captured.iter().for_each(|&slot| self.emitter.emit(I::LoadFast(slot)));
        match (u8::try_from(frame.captured.len()), has_defaults) {
            (Ok(0), false) => self.emit(I::MakeFunction(index)),
            (Ok(0), true) => self.emit(I::MakeFunctionDefArgs(index)),
            (Ok(cells), false) => self.emit(I::MakeClosure(index, cells)),
            (Ok(cells), true) => self.emit(I::MakeClosureDefArgs(index, cells)),
            (Err(_), _) => self.refuse(*range, "255 variables of enclosing functions in one function"),
        }
    }

    /// Evaluates the defaults, as a tuple and a dict of which either may be null, and makes the function.
    fn make_function_with_defaults(&mut self, child: ScopeId, params: List<Param>) {
        let (mut positional, mut keywords, mut after_star) = (0, false, false);
        let tuple_or_null = |count| if count > 0 { I::BuildTuple(count) } else { I::LoadNull };
        for param in &self.tree[params] {
            param.annotation.into_iter().for_each(|annotation| self.skip(annotation));
            after_star |= param.kind == ParamKind::Star;
            match (param.default, param.name) {
                (Some(default), Some(ident)) if after_star => {
                    if !std::mem::replace(&mut keywords, true) {
                        self.emit_all([tuple_or_null(positional), I::BuildMap(0)]);
                    }
                    self.expression(default);
                    self.emit_named(I::LoadConstString, ident.name);
                    self.emit(I::StoreMap);
                }
                (Some(default), _) => {
                    positional += 1;
                    self.expression(default);
                }
                _ if param.kind == ParamKind::Plain && !after_star && positional > 0 => {
                    let message = "a parameter without a default cannot follow one with a default";
                    self.error(
                        param.range,
                        line_of(param),
                        "non-default argument follows default argument",
                        message,
                    );
                }
                _ => {}
            }
        }
        if positional > 0 && !keywords {
            self.emit_all([tuple_or_null(positional), I::LoadNull]);
        }
        let scope = self.unit.scopes.get_mut(child);
        (scope.frame.defaults, scope.flags.default_keywords) = (positional, keywords);
        self.make_function(child, positional > 0 || keywords);
    }

    pub(super) fn function(&mut self, stmt: &Stmt, function: &Function) {
        self.decorated(function.decorators, function.name, |g, code| {
            let child =
                g.child(ScopeKind::Function(*function), function.name.name, stmt.range, function.line, code);
            g.make_function_with_defaults(child, function.params);
            function.returns.into_iter().for_each(|annotation| g.skip(annotation));
        });
    }

    pub(super) fn class(&mut self, stmt: &Stmt, class: &Class) {
        self.decorated(class.decorators, class.name, |g, code| {
            let child = g.child(ScopeKind::Class(*class), class.name.name, stmt.range, class.line, code);
            g.emit(I::LoadBuildClass);
            g.make_function(child, false);
            g.emit_named(I::LoadConstString, class.name.name);
            g.call(Callee::ClassBuilder, class.bases);
        });
    }

    pub(super) fn lambda(&mut self, expr: &Expr, params: List<Param>, body: ExprId) {
        let kind = ScopeKind::Lambda { params, body };
        let child = self.child(kind, Symbol::LAMBDA, expr.range, expr.line, self.current().code);
        self.make_function_with_defaults(child, params);
    }

    pub(super) fn comprehension(&mut self, expr: &Expr, it: &Comprehension) {
        let name = match it.kind {
            ComprehensionKind::List => Symbol::LISTCOMP,
            ComprehensionKind::Dict => Symbol::DICTCOMP,
            ComprehensionKind::Set => Symbol::SETCOMP,
            ComprehensionKind::Generator => Symbol::GENEXPR,
        };
        let child =
            self.child(ScopeKind::Comprehension(*it), name, expr.range, it.element.line, self.current().code);
        self.make_function(child, false);
        if let [Clause::For { iterable, .. }, ..] = self.tree[it.clauses] {
            self.expression(iterable);
        }
        if it.kind == ComprehensionKind::Generator {
            self.emit(I::GetIter);
        }
        self.call_with(1);
    }

    fn decorated(&mut self, decorators: List<ExprId>, name: Ident, define: impl FnOnce(&mut Self, CodeKind)) {
        let mut code = self.current().code;
        let mut calls = 0;
        for &decorator in &self.tree[decorators] {
            let (base, trailers) = match self.tree[decorator].kind {
                ExprKind::Chain { base, trailers } => (base, &self.tree[trailers]),
                _ => (decorator, &[][..]),
            };
            // `const()` does not apply to a decorator's name.
            let ExprKind::Name(first) = self.tree[base].kind else { continue };
            if first == Symbol::MICROPYTHON {
                code = self.built_in_decorator(self.tree[decorator].range, trailers).unwrap_or(code);
                self.skip(decorator);
                continue;
            }
            self.access(Ident { name: first, range: self.tree[base].range }, Access::Load);
            for trailer in trailers {
                match trailer.kind {
                    TrailerKind::Attribute(attribute) => self.emit_named(I::LoadAttr, attribute.name),
                    _ => self.trailer(trailer),
                }
            }
            calls += 1;
        }
        define(self, code);
        (0..calls).for_each(|_| self.call_with(1));
        self.access(name, Access::Store);
    }

    /// The kind of code that `@micropython.…` asks for, if the board can make it.
    fn built_in_decorator(&mut self, range: TextRange, trailers: &[Trailer]) -> Option<CodeKind> {
        let mut path = trailers.iter().filter_map(|trailer| match trailer.kind {
            TrailerKind::Attribute(attribute) => Some(self.tree.text(attribute.name)),
            _ => None,
        });
        let name = path.next().filter(|_| path.next().is_none()).unwrap_or_default();
        let profile = self.unit.profile;
        let (code, available) = match name {
            "bytecode" => return Some(CodeKind::Bytecode),
            "native" => (CodeKind::Native, profile.native_arch.is_some()),
            "viper" => (CodeKind::Viper, profile.native_arch.is_some()),
            // mpy-cross takes any of these names for the assembler of its `-march`.
            "asm_thumb" | "asm_xtensa" | "asm_rv32" => (
                CodeKind::Assembler,
                profile.assembler().is_some_and(|own| profile.cross || own.decorator() == name),
            ),
            _ => {
                let message =
                    "`micropython` has no such decorator: it has `native`, `viper`, `bytecode` and `asm_…`";
                self.error(range, 0, "invalid micropython decorator", message);
                return None;
            }
        };
        if !available {
            let text = if profile.cross { "invalid arch" } else { "invalid micropython decorator" };
            self.error(range, 0, text, format!("`micropython.{name}` is not available for this processor"));
        }
        available.then_some(code)
    }

    pub(super) fn scope_body(&mut self) {
        let Scope { kind, line, code, name, .. } = *self.current();
        self.unit.tables.qstr(name);
        match kind {
            ScopeKind::Module(body) => match self.tree[body] {
                [Stmt { kind: StmtKind::Expr(value), .. }] if self.tree.mode == Mode::Eval => {
                    self.expression(value)
                }
                _ => {
                    self.block(body);
                    self.emit(I::LoadConstNone);
                }
            },
            ScopeKind::Function(function) => {
                self.function_body(&function, code);
                self.emit(I::LoadConstNone);
            }
            ScopeKind::Lambda { params, body } => {
                self.set_line(line);
                self.stop(line, StopKind::Statement);
                self.parameters(params);
                self.expression(body);
                if self.current().flags.generator {
                    self.emit_all([I::PopTop, I::LoadConstNone]);
                }
            }
            ScopeKind::Class(class) => {
                if code == CodeKind::Assembler {
                    let message = "an assembler decorator belongs on a function, not on a class";
                    self.error(class.name.range, line, "inline assembler must be a function", message);
                }
                self.class_body(&class);
            }
            ScopeKind::Comprehension(comprehension) => {
                self.set_line(line);
                self.stop_at_token(self.current().range, StopKind::Heading);
                self.comprehension_body(&comprehension);
            }
        }
        self.emit(I::ReturnValue);
    }

    fn function_body(&mut self, function: &Function, code: CodeKind) {
        if code == CodeKind::Assembler {
            return self.assembler_function(function);
        }
        self.parameters(function.params);
        if code == CodeKind::Viper {
            self.viper_annotations(function);
        }
        self.block(function.body);
    }

    pub(super) fn parameters(&mut self, params: List<Param>) {
        if self.pass != Pass::Scope {
            return;
        }
        let (mut after_star, mut after_double_star) = (false, false);
        for param in &self.tree[params] {
            let line = line_of(param);
            if after_double_star {
                self.error(param.range, line, "invalid syntax", "no parameter can follow the one with `**`");
            } else if after_star && param.kind == ParamKind::Star {
                self.error(param.range, line, "invalid syntax", "only one parameter can have a `*`");
            }
            after_star |= param.kind == ParamKind::Star;
            after_double_star |= param.kind == ParamKind::DoubleStar;
            let Some(ident) = param.name else { continue };
            self.mention(ident, Access::Parameter);
            if self
                .unit
                .scopes
                .enter(self.scope, ident.name, NameKind::Local)
                .param
                .replace(param.kind)
                .is_some()
            {
                let message = format!("there is already a parameter named `{}`", self.tree.text(ident.name));
                self.error(ident.range, line, "argument name reused", message);
            }
            let scope = self.unit.scopes.get_mut(self.scope);
            match param.kind {
                ParamKind::Plain if after_star => scope.frame.keyword_only += 1,
                ParamKind::Plain => scope.frame.positional += 1,
                ParamKind::Star => scope.flags.var_args = true,
                ParamKind::DoubleStar => scope.flags.var_keywords = true,
            }
        }
    }

    /// Leaves the cell for `__class__`, or `None` if no method needs it.
    fn class_body(&mut self, class: &Class) {
        let cell = *self.unit.scopes.enter(self.scope, Symbol::CLASS, NameKind::Local);
        self.access_unwritten(Symbol::NAME, Access::Load);
        self.access_unwritten(Symbol::MODULE_NAME, Access::Store);
        self.emit_named(I::LoadConstString, class.name.name);
        self.access_unwritten(Symbol::QUALNAME, Access::Store);
        self.block(class.body);
        self.emit(if cell.kind == NameKind::Local { I::LoadConstNone } else { I::LoadFast(cell.slot) });
    }

    fn comprehension_body(&mut self, it: &Comprehension) {
        if let Some(scope) = self.describing() {
            scope.frame.positional = 1;
            self.unit.scopes.enter(self.scope, ITERABLE, NameKind::Local);
        }
        let (collection, start) = match it.kind {
            ComprehensionKind::List => (Some(Collection::List), I::BuildList(0)),
            ComprehensionKind::Dict => (Some(Collection::Dict), I::BuildMap(0)),
            ComprehensionKind::Set => (Some(Collection::Set), I::BuildSet(0)),
            ComprehensionKind::Generator => (None, I::LoadNull),
        };
        self.emit(start);
        self.access_unwritten(ITERABLE, Access::Load);
        // A generator gets a ready iterator, and lays out its slots by hand.
        if collection.is_some() {
            self.emit(I::GetIterStack)
        } else {
            self.emit_all([I::LoadNull, I::LoadNull])
        }

        let mut loops = Vec::new();
        for clause in &self.tree[it.clauses] {
            match (*clause, loops.last()) {
                (Clause::For { target, iterable }, outer) => {
                    if outer.is_some() {
                        self.expression(iterable);
                        self.emit(I::GetIterStack);
                    }
                    let [next, exhausted] = self.labels();
                    self.place(next);
                    self.emit(I::ForIter(exhausted));
                    self.store(target);
                    loops.push((next, exhausted));
                }
                (Clause::If(condition), Some(&(next, _))) => self.jump_if(condition, false, next),
                (Clause::If(_), None) => {}
            }
        }
        self.dict_item(&it.element);
        if let Some(collection) = collection {
            let above =
                ITER_SLOTS as u32 * loops.len() as u32 + 1 + u32::from(collection == Collection::Dict);
            self.emit(I::StoreComp((collection, above)));
        } else {
            self.suspend(I::YieldValue);
            self.emit(I::PopTop);
        }
        loops.into_iter().rev().for_each(|(next, exhausted)| self.end_iteration(next, exhausted));
        if collection.is_none() {
            self.emit(I::LoadConstNone);
        }
    }
}

/// The board's node for a parameter that is only a name has no line.
fn line_of(param: &Param) -> u32 {
    let only_a_name = param.kind == ParamKind::Plain && param.annotation.is_none() && param.default.is_none();
    if only_a_name { 0 } else { param.line }
}
