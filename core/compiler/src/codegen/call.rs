//! Calls, attributes and indexes.

use ferrule_syntax::Symbol;
use ferrule_syntax::ast::*;

use super::Generator;
use crate::bytecode::{ArgCount, Instruction as I};
use crate::emit::Note;
use crate::scope::{Access, ScopeKind};

/// What lies on the stack under a call's arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callee {
    Function,
    Method,
    /// `__build_class__`, the class's body and its name.
    ClassBuilder,
}

/// The arguments of a call so far.
#[derive(Default)]
struct Tally {
    positional: usize,
    keyword: usize,
    /// A bit for each argument with one star.
    stars: i64,
    double_star: bool,
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn call_with(&mut self, positional: u8) {
        self.emit(I::CallFunction(ArgCount { positional, keyword: 0 }));
    }

    pub(super) fn call_method_with(&mut self, positional: u8) {
        self.emit(I::CallMethod(ArgCount { positional, keyword: 0 }));
    }

    pub(super) fn chain(&mut self, base: ExprId, trailers: &'a [Trailer]) {
        self.expression(base);
        let mut rest = match self.folded.name(base) {
            Some(Symbol::SUPER) => self.super_call(trailers),
            // mpy-cross is built without `OrderedDict`.
            Some(Symbol::ORDERED_DICT) if !self.unit.profile.cross => self.ordered_dict(trailers),
            _ => None,
        }
        .unwrap_or(trailers);
        while let [first, after @ ..] = rest {
            rest = self.method_call(I::LoadMethod, rest).unwrap_or_else(|| {
                self.trailer(first);
                after
            });
        }
    }

    /// Compiles `.name(args)` if the trailers start so, and gives those after it.
    fn method_call(&mut self, load: fn(u32) -> I, trailers: &'a [Trailer]) -> Option<&'a [Trailer]> {
        let [first, second, rest @ ..] = trailers else { return None };
        let (TrailerKind::Attribute(method), TrailerKind::Call(args)) = (first.kind, second.kind) else {
            return None;
        };
        self.emit_named(load, method.name);
        self.call(Callee::Method, args);
        Some(rest)
    }

    pub(super) fn trailer(&mut self, trailer: &Trailer) {
        self.continue_in_line(trailer.line);
        match trailer.kind {
            TrailerKind::Attribute(attribute) => self.emit_named(I::LoadAttr, attribute.name),
            TrailerKind::Call(args) => self.call(Callee::Function, args),
            TrailerKind::Index(index) => {
                self.expression(index);
                self.emit(I::LoadSubscr);
            }
        }
        self.note(Note::Trailer(trailer.range));
    }

    /// In a function, `super()` means `super(__class__, first_parameter)`.
    fn super_call(&mut self, trailers: &'a [Trailer]) -> Option<&'a [Trailer]> {
        let (call, rest) = trailers.split_first()?;
        let ScopeKind::Function(function) = self.current().kind else { return None };
        if !matches!(call.kind, TrailerKind::Call(args) if args.is_empty()) {
            return None;
        }
        self.access_unwritten(Symbol::CLASS, Access::Load);
        match self.current().names.first().filter(|name| name.param.is_some()) {
            Some(first) => self.access_unwritten(first.symbol, Access::Load),
            None if self.tree.is_broken(function.name.range) => {}
            None => {
                let message = "`super()` needs the function to have a parameter such as `self`";
                self.error(call.range, call.line, "super() can't find self", message);
            }
        }
        self.method_call(I::LoadSuperMethod, rest).or_else(|| {
            self.call_with(2);
            Some(rest)
        })
    }

    /// `OrderedDict({…})` fills the new object directly, which keeps the order of the text.
    fn ordered_dict(&mut self, trailers: &'a [Trailer]) -> Option<&'a [Trailer]> {
        let (&Trailer { kind: TrailerKind::Call(args), .. }, rest) = trailers.split_first()? else {
            return None;
        };
        let [Arg { kind: ArgKind::Positional, value, .. }] = self.tree[args] else { return None };
        let ExprKind::Dict(items) = self.tree[value].kind else { return None };
        self.call_with(0);
        self.fill_dict(&self.tree[items]);
        Some(rest)
    }

    pub(super) fn call(&mut self, callee: Callee, args: List<Arg>) {
        let args = &self.tree[args];
        let mut tally =
            Tally { positional: if callee == Callee::ClassBuilder { 2 } else { 0 }, ..Tally::default() };
        let before = self.abandoned;
        for (index, arg) in args.iter().enumerate() {
            if let Some((line, text, message)) = self.misplaced_argument(arg, index, &tally) {
                self.error(arg.range, line, text, message);
                self.abandoned = true;
            }
            self.argument(arg, index, &mut tally);
        }
        self.abandoned = before;
        let (Ok(positional), Ok(keyword)) = (tally.positional.try_into(), tally.keyword.try_into()) else {
            return self
                .refuse(args[args.len() - 1].range, "255 positional and 255 keyword arguments in a call");
        };
        let count = ArgCount { positional, keyword };
        if tally.stars == 0 && !tally.double_star {
            return self.emit(if callee == Callee::Method {
                I::CallMethod(count)
            } else {
                I::CallFunction(count)
            });
        }
        self.emit(I::LoadConstSmallInt(tally.stars));
        self.emit(if callee == Callee::Method {
            I::CallMethodVarKw(count)
        } else {
            I::CallFunctionVarKw(count)
        });
    }

    fn argument(&mut self, arg: &Arg, index: usize, tally: &mut Tally) {
        match arg.kind {
            ArgKind::Positional => tally.positional += 1,
            ArgKind::Star => {
                tally.positional += 1;
                tally.stars |= 1 << index.min(62);
            }
            ArgKind::DoubleStar => {
                tally.keyword += 1;
                tally.double_star = true;
                self.emit(I::LoadNull);
            }
            ArgKind::Keyword(keyword) => {
                tally.keyword += 1;
                self.emit_named(I::LoadConstString, self.folded.name(keyword).unwrap_or(Symbol::EMPTY));
            }
        }
        if arg.bare { self.unfolded(&self.tree[arg.value]) } else { self.expression(arg.value) }
    }

    /// The board's line and text, and our message, if the argument cannot stand where it does.
    #[inline]
    fn misplaced_argument(
        &self,
        arg: &Arg,
        index: usize,
        tally: &Tally,
    ) -> Option<(u32, &'static str, &'static str)> {
        let (text, message) = match arg.kind {
            ArgKind::Positional if tally.keyword == 0 || arg.bare => return None,
            ArgKind::Positional if tally.double_star => {
                ("positional arg after **", "a positional argument cannot follow `**`")
            }
            ArgKind::Positional => {
                ("positional arg after keyword arg", "a positional argument cannot follow a keyword argument")
            }
            ArgKind::Star if tally.double_star => ("* arg after **", "a `*` argument cannot follow `**`"),
            ArgKind::Star if tally.keyword > 0 => {
                ("* arg after kwarg", "in MicroPython a `*` argument cannot follow a keyword argument")
            }
            ArgKind::Star if index + 1 >= self.unit.profile.small_int_bits.into() => {
                ("too many args", "too many arguments come before this `*` argument")
            }
            ArgKind::Keyword(keyword) if self.folded.name(keyword).is_none() => {
                let message = match self.tree[keyword].kind {
                    ExprKind::Name(_) => "a name declared with `const()` cannot be a keyword",
                    _ => "only a name can stand before `=` in a call: write `==` to compare",
                };
                ("LHS of keyword arg must be an id", message)
            }
            _ => return None,
        };
        Some((
            if arg.kind == ArgKind::Positional { self.folded.line(arg.value) } else { arg.line },
            text,
            message,
        ))
    }
}
