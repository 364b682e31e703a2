//! One call in the text, with what it calls.

use ferrule_boards::Handler;
use ferrule_syntax::TextRange;
use ferrule_syntax::ast::{Arg, ArgKind, ExprId, ExprKind, Ident, TrailerKind};

use super::context::{Chain, Context};
use crate::code::{Code, attribute};
use crate::types::{Parameter, Type};

#[derive(Clone)]
pub struct Call<'db> {
    pub chain: Chain<'db>,
    /// Among the chain's trailers.
    pub position: usize,
    pub args: &'db [Arg],
    /// From the start of the chain to the closing bracket.
    pub range: TextRange,
    /// The name just before the brackets.
    pub name: Option<Ident>,
    pub callee: Type<'db>,
}

/// A function of the firmware. The constructor of a class is its `__init__`.
#[derive(Clone, Copy)]
pub struct Firmware<'db> {
    pub module: &'static str,
    /// Empty for a module's own function.
    pub class: &'db str,
    pub name: &'db str,
}

impl<'db> Firmware<'db> {
    pub fn of(callee: &Type<'db>) -> Option<Self> {
        if let Type::Class(class) = callee {
            return Some(Self { module: class.firmware()?, class: class.name(), name: "__init__" });
        }
        let function = callee.function()?;
        let class = function.class().map_or("", |it| it.name());
        Some(Self { module: function.firmware()?, class, name: function.name() })
    }

    /// To match on. A package's parts count as the package.
    pub fn path(self) -> (&'static str, &'db str, &'db str) {
        (self.module.split('.').next().unwrap_or_default(), self.class, self.name)
    }
}

impl<'db> Call<'db> {
    pub fn at(cx: &Context<'db>, chain: Chain<'db>, position: usize) -> Option<Self> {
        let (tree, trailer) = (cx.code.tree, chain.trailers[position]);
        let TrailerKind::Call(args) = trailer.kind else { return None };
        let name = match (position.checked_sub(1), tree[chain.base].kind) {
            (Some(before), _) => attribute(chain.trailers[before].kind),
            (None, ExprKind::Name(name)) => Some(Ident { name, range: tree[chain.base].range }),
            (None, _) => None,
        };
        let range = TextRange::new(tree[chain.id].range.start(), trailer.range.end());
        Some(Self {
            chain,
            position,
            args: &tree[args],
            range,
            name,
            callee: cx.types.before_trailer(chain.id, position),
        })
    }

    /// The module, class and name of what is called, if that is the firmware's.
    pub fn firmware(&self) -> Option<(&'static str, &'db str, &'db str)> {
        Firmware::of(&self.callee).map(Firmware::path)
    }

    /// The board's rule for the call, if it installs an interrupt handler.
    pub fn handler_rule(&self, code: &Code<'_>) -> Option<&'static Handler> {
        let (module, class, name) = self.firmware()?;
        code.board.handlers.iter().find(|it| it.function.split('.').eq([module, class, name]))
    }

    /// Where to point at the call.
    pub fn name_range(&self) -> TextRange {
        self.name.map_or(self.chain.trailers[self.position].range, |it| it.range)
    }

    /// All before the brackets.
    pub fn callee_range(&self) -> TextRange {
        TextRange::new(self.range.start(), self.chain.trailers[self.position].range.start())
    }

    /// For a message: "`name`", or "this".
    pub fn label(&self, code: &Code<'_>) -> String {
        self.name.map_or("this".to_owned(), |it| format!("`{}`", code.tree.text(it.name)))
    }

    /// The name of the method, in a call of the form `receiver.method(…)`.
    pub fn method(&self, code: &Code<'db>) -> Option<&'db str> {
        self.name.filter(|_| self.position > 0).map(|it| code.tree.text(it.name))
    }

    pub fn receiver(&self, cx: &Context<'db>) -> Option<Type<'db>> {
        self.method(&cx.code).map(|_| cx.types.before_trailer(self.chain.id, self.position - 1))
    }

    pub fn result(&self, cx: &Context<'db>) -> Type<'db> {
        cx.types.before_trailer(self.chain.id, self.position + 1)
    }

    pub fn is_last(&self) -> bool {
        self.position + 1 == self.chain.trailers.len()
    }

    pub fn has_spread(&self) -> bool {
        self.args.iter().any(|it| matches!(it.kind, ArgKind::Star | ArgKind::DoubleStar))
    }

    pub fn positional(&self, index: usize) -> Option<ExprId> {
        self.args.iter().take_while(|it| it.kind == ArgKind::Positional).nth(index).map(|it| it.value)
    }

    pub fn keyword(&self, code: &Code<'_>, name: &str) -> Option<ExprId> {
        let is_named = |arg: &&Arg| matches!(arg.kind, ArgKind::Keyword(it) if code.name(it) == Some(name));
        self.args.iter().find(is_named).map(|it| it.value)
    }

    /// Each argument with its parameter, if the call fits exactly one signature.
    pub fn bound(&self, cx: &Context<'db>) -> Vec<(&'db Parameter, ExprId)> {
        let signatures = cx.types.signatures(&self.callee).unwrap_or_default();
        let matchings = signatures.iter().map(|it| (it.parameters, it.matching(cx.code.tree, self.args)));
        let mut fitting = matchings.filter(|(_, matching)| matching.mismatches.is_empty());
        let (Some((parameters, matching)), None) = (fitting.next(), fitting.next()) else {
            return Vec::new();
        };
        let pairs = matching.parameters.into_iter().zip(self.args);
        pairs.filter_map(|(at, arg)| Some((&parameters[at?], arg.value))).collect()
    }
}

/// How many arguments a parameter of the firmware passes to the function that it is given.
pub fn callback_arity(parameter: &Parameter) -> Option<usize> {
    let (list, _) = parameter.annotation_text.as_ref()?.strip_prefix("Callable[[")?.split_once(']')?;
    (!list.contains('[')).then(|| list.split(',').filter(|it| !it.is_empty()).count())
}
