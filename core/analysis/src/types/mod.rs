//! What names refer to and what expressions are, across files.
//!
//! [`Types`] evaluates the terms of [`crate::index`] on demand. Each request makes its own, so an answer never
//! depends on earlier requests. It sees other files only through their exports.
//!
//! What cannot be known is [`Type::Unknown`], alone or in a union, and must cause no diagnostic.

mod annotation;
mod call;
mod definition;
mod display;
mod evaluate;
mod hierarchy;
mod member;
mod modules;
mod operator;
mod origin;
mod reveal;
mod signature;
mod solve;
mod value;

use std::cell::RefCell;

use ferrule_compiler::scope::ScopeId;
use ferrule_syntax::TextRange;
use ferrule_syntax::ast::ExprId;

pub use self::definition::{Definition, Place};
pub use self::member::{Lookup, Member};
pub use self::modules::firmware_has;
pub use self::origin::Value;
pub use self::signature::{Mismatch, Signature};
use self::value::Node;
pub use self::value::{Class, Function, Instance, Type};
use crate::code::Code;
use crate::index::{self, Index, TermId};
pub use crate::index::{BindingKind, FunctionKind, Literal, Parameter, ParameterKind, Source};

/// Answers questions about one file. Make one for a request and share it: it remembers what it works out.
pub struct Types<'db> {
    pub code: Code<'db>,
    index: &'db Index,
    solver: RefCell<solve::Solver<'db>>,
    hierarchy: hierarchy::Cache<'db>,
    classes: member::Cache<'db>,
    modules: modules::Cache<'db>,
}

impl<'db> Types<'db> {
    pub fn new(code: Code<'db>) -> Self {
        let index = index::of_file(code.db, code.module.file, code.module.project);
        let solver = RefCell::new(solve::Solver::new(&index.program));
        Self {
            code,
            index,
            solver,
            hierarchy: Default::default(),
            classes: Default::default(),
            modules: Default::default(),
        }
    }

    pub fn source(&self) -> Source {
        self.index.program.source
    }

    fn own(&self, id: TermId) -> Node<'db> {
        Node { program: &self.index.program, id }
    }

    pub fn of(&self, expr: ExprId) -> Type<'db> {
        self.evaluate(self.own(self.index.term(expr))).or_unknown()
    }

    /// In `base.a(b)[c]`, the type of what the trailer at `position` applies to. One past the last is the whole.
    pub fn before_trailer(&self, chain: ExprId, position: usize) -> Type<'db> {
        self.evaluate(self.own(self.index.step(chain, position))).or_unknown()
    }

    /// The one value that an expression has, followed through names, imports, `const()` and arithmetic.
    pub fn constant(&self, expr: ExprId) -> Option<Literal> {
        self.of(expr).literal().cloned()
    }

    /// False after `return` and the like, under `if False:` or `if TYPE_CHECKING:`, in a branch for another
    /// platform, and in the handler of imports that cannot fail on this board.
    pub fn is_reachable(&self, range: TextRange) -> bool {
        !self.index.unreachable.contains(range)
    }

    /// Whether the code runs only after a test of what the system has, and we cannot tell the outcome:
    /// `hasattr`, `os.uname()`, a version, or the success or failure of an import.
    pub fn is_guarded(&self, range: TextRange) -> bool {
        self.index.guarded.contains(range)
    }

    /// Whether a `try` in the same function has a handler that names this built-in exception.
    pub fn is_expected(&self, range: TextRange, exception: &str) -> bool {
        self.index.handled.get(exception).is_some_and(|it| it.contains(range))
    }

    /// As [`Self::is_expected`], but a bare `except:` and `except Exception:` count too.
    pub fn is_caught(&self, range: TextRange, exception: &str) -> bool {
        [exception, "Exception", "BaseException"].iter().any(|it| self.is_expected(range, it))
    }

    /// Whether the file asks for this attribute anywhere with `hasattr`, or `getattr` with a default.
    pub fn is_probed(&self, attribute: &str) -> bool {
        self.index.probed.contains(attribute)
    }

    /// The function or lambda of this file whose body is `scope`.
    pub fn function_of(&self, scope: ScopeId) -> Option<Function<'db>> {
        let node = self.own(self.index.of_scope(scope));
        matches!(node.term(), index::Term::Function(_)).then_some(Function(node))
    }

    /// The class of this file whose body is `scope`.
    pub fn class_of(&self, scope: ScopeId) -> Option<Class<'db>> {
        let node = self.own(self.index.of_scope(scope));
        matches!(node.term(), index::Term::Class(_)).then_some(Class(node))
    }
}
