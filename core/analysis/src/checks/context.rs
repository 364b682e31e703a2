//! What the checks share about one file. Each part is worked out when first asked for.

use std::cell::{Cell, OnceCell};

use ferrule_compiler::scope::{Access, ScopeId};
use ferrule_syntax::ast::{ExprId, ExprKind, StmtKind, Trailer};
use ferrule_syntax::{Symbol, TextRange};
use rustc_hash::FxHashSet;

use super::call::Call;
use super::installed::Installed;
use super::syntax::bodies_decorated_with;
use super::unused_name::{self, UnreadAssignment};
use crate::code::{Code, attribute};
use crate::imports::Imported;
use crate::types::{Instance, Literal, Type, Types};

/// Each suggestion looks at every name in sight, so their number has a limit.
const MAX_SUGGESTIONS: usize = 100;

pub struct Context<'db> {
    pub code: Code<'db>,
    pub types: Types<'db>,
    chains: OnceCell<Vec<Chain<'db>>>,
    calls: OnceCell<Vec<Call<'db>>>,
    globals: OnceCell<FxHashSet<Symbol>>,
    reads: OnceCell<FxHashSet<(ScopeId, Symbol)>>,
    targets: OnceCell<FxHashSet<ExprId>>,
    unread: OnceCell<Vec<UnreadAssignment<'db>>>,
    installed: OnceCell<Installed<'db>>,
    changes_search_path: OnceCell<bool>,
    suggestions: Cell<usize>,
}

/// `base.name(args)[index]`
#[derive(Clone, Copy)]
pub struct Chain<'db> {
    pub id: ExprId,
    pub base: ExprId,
    pub trailers: &'db [Trailer],
}

impl<'db> Context<'db> {
    pub fn new(code: Code<'db>) -> Self {
        Self {
            code,
            types: Types::new(code),
            chains: OnceCell::new(),
            calls: OnceCell::new(),
            globals: OnceCell::new(),
            reads: OnceCell::new(),
            targets: OnceCell::new(),
            unread: OnceCell::new(),
            installed: OnceCell::new(),
            changes_search_path: OnceCell::new(),
            suggestions: Cell::new(0),
        }
    }

    pub fn chain(&self, id: ExprId) -> Option<Chain<'db>> {
        let ExprKind::Chain { base, trailers } = self.code.tree[id].kind else { return None };
        Some(Chain { id, base, trailers: &self.code.tree[trailers] })
    }

    /// Those that run as ordinary Python: none in an annotation, a PIO program or a line with a syntax error.
    pub fn chains(&self) -> &[Chain<'db>] {
        self.chains.get_or_init(|| {
            let (code, tree) = (&self.code, self.code.tree);
            let programs = bodies_decorated_with(code, "asm_pio");
            let runs = |chain: &Chain<'_>| {
                let range = tree[chain.id].range;
                let name =
                    code.name(chain.base).and_then(|_| code.occurrence_at(tree[chain.base].range.start()));
                let is_evaluated =
                    name.is_none_or(|it| it.evaluated || self.types.constant(chain.base).is_some());
                is_evaluated
                    && self.types.is_reachable(range)
                    && !programs.contains(range)
                    && !tree.is_broken(range)
            };
            tree.exprs().filter_map(|(id, _)| self.chain(id)).filter(runs).collect()
        })
    }

    /// The calls in [`Self::chains`].
    pub fn calls(&self) -> &[Call<'db>] {
        self.calls.get_or_init(|| {
            let calls_of = |&chain: &Chain<'db>| {
                (0..chain.trailers.len()).filter_map(move |at| Call::at(self, chain, at))
            };
            self.chains().iter().flat_map(calls_of).collect()
        })
    }

    /// The call that is the last step of an expression.
    pub fn call(&self, expr: ExprId) -> Option<Call<'db>> {
        let chain = self.chain(expr)?;
        Call::at(self, chain, chain.trailers.len() - 1)
    }

    pub fn globals(&self) -> &FxHashSet<Symbol> {
        self.globals.get_or_init(|| self.code.globals().collect())
    }

    /// Whether anything reads or deletes the variable that lives in `owner`.
    pub fn is_read(&self, owner: ScopeId, name: Symbol) -> bool {
        let reads = self.reads.get_or_init(|| {
            let reads = self
                .code
                .scopes
                .occurrences
                .iter()
                .filter(|it| matches!(it.access, Access::Load | Access::Delete));
            reads.map(|it| (it.owner, it.name)).collect()
        });
        reads.contains(&(owner, name))
    }

    /// Whether the expression's last step is assigned, and not read.
    pub fn is_target(&self, expr: ExprId) -> bool {
        let targets = self.targets.get_or_init(|| {
            let (code, mut targets) = (&self.code, FxHashSet::default());
            let mut add = |target| _ = targets.insert(target);
            for stmt in code.tree.stmts() {
                match stmt.kind {
                    StmtKind::For(it) => code.each_item(it.target, &mut add),
                    StmtKind::With { items, .. } => {
                        code.tree[items]
                            .iter()
                            .filter_map(|it| it.target)
                            .for_each(|it| code.each_item(it, &mut add));
                    }
                    _ => code.each_assigned(stmt, &mut add),
                }
            }
            targets
        });
        targets.contains(&expr)
    }

    pub fn unread(&self) -> &[UnreadAssignment<'db>] {
        self.unread.get_or_init(|| unused_name::unread_assignments(self))
    }

    pub fn installed(&self) -> &Installed<'db> {
        self.installed.get_or_init(|| Installed::of(&self.code))
    }

    /// Whether the file uses `sys.path`.
    pub fn changes_search_path(&self) -> bool {
        let is_path = |chain: &Chain<'_>| {
            matches!(self.code.name(chain.base), Some("sys" | "usys"))
                && attribute(chain.trailers[0].kind).is_some_and(|it| self.code.tree.text(it.name) == "path")
        };
        *self.changes_search_path.get_or_init(|| self.chains().iter().any(is_path))
    }

    /// Whether the code is there for another system, or is ready for the exception.
    pub fn is_excused(&self, range: TextRange, exception: &str) -> bool {
        self.types.is_guarded(range)
            || [exception, "ImportError"].iter().any(|it| self.types.is_expected(range, it))
    }

    /// Looks for a suggestion, unless the file has had its share.
    pub fn suggest<T>(&self, search: impl FnOnce() -> Option<T>) -> Option<T> {
        let made = self.suggestions.replace(self.suggestions.get() + 1);
        if made < MAX_SUGGESTIONS { search() } else { None }
    }

    pub fn int(&self, expr: ExprId) -> Option<i64> {
        if let Literal::Int(value) = self.types.constant(expr)? { Some(value) } else { None }
    }

    pub fn text(&self, expr: ExprId) -> Option<String> {
        match (self.code.tree[expr].kind, self.types.constant(expr)) {
            (ExprKind::Str(text) | ExprKind::Bytes(text), _) => Some(self.code.tree.text(text).to_owned()),
            (_, Some(Literal::Str(text))) => Some(text.to_string()),
            _ => None,
        }
    }
}

/// The firmware's module that a value is or comes from, and its class there.
pub fn firmware_of<'db>(ty: &Type<'db>) -> Option<(&'static str, Option<&'db str>)> {
    match ty {
        Type::Module(module) => match **module {
            Imported::Firmware(module) => Some((module.name, None)),
            _ => None,
        },
        Type::Class(class) | Type::Instance(Instance { class, .. }) => {
            Some((class.firmware()?, Some(class.name())))
        }
        Type::Function(function) | Type::Method(function, _) => Some((function.firmware()?, None)),
        _ => builtin_class(ty).map(|class| ("builtins", Some(class))),
    }
}

/// The name of the firmware's class that a value certainly has, leaving aside that it may be `None`.
pub fn builtin_class<'db>(ty: &Type<'db>) -> Option<&'db str> {
    let mut classes =
        ty.alternatives().iter().filter(|it| it.literal() != Some(&Literal::None)).map(|it| match it {
            Type::Literal(literal) => Some(literal.class()),
            Type::Tuple(_) => Some("tuple"),
            Type::Instance(it) => it.class.firmware().map(|_| it.class.name()),
            _ => None,
        });
    let first = classes.next()??;
    classes.all(|it| it == Some(first)).then_some(first)
}
