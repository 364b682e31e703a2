//! Where a value was made. A type says that something is a `Pin`; its origin says which.

use ferrule_syntax::ast::ExprId;

use super::value::Node;
use super::{BindingKind, Definition, Literal, Lookup, Type, Types};
use crate::index::{Argument, Passing, Term, TermId};

/// A longer chain of assignments is not followed.
const MAX_STEPS: usize = 24;

const MAX_ROUNDS: usize = 64;

/// An expression of any file.
#[derive(Clone, Copy)]
pub struct Value<'db>(Node<'db>);

/// The call that made a value.
pub struct Origin<'db> {
    pub callee: Type<'db>,
    node: Node<'db>,
    arguments: &'db [Argument],
}

impl<'db> Origin<'db> {
    pub fn positional(&self, index: usize) -> Option<Value<'db>> {
        let mut leading = self.arguments.iter().take_while(|it| it.passing == Passing::Positional);
        leading.nth(index).map(|it| Value(self.node.at(it.value)))
    }

    pub fn keyword(&self, name: &str) -> Option<Value<'db>> {
        let is_named =
            |it: &&Argument| matches!(&it.passing, Passing::Keyword(keyword) if **keyword == *name);
        self.arguments.iter().find(is_named).map(|it| Value(self.node.at(it.value)))
    }
}

impl<'db> Types<'db> {
    pub fn value(&self, expr: ExprId) -> Value<'db> {
        Value(self.own(self.index.term(expr)))
    }

    /// See [`Self::before_trailer`].
    pub fn value_before_trailer(&self, chain: ExprId, position: usize) -> Value<'db> {
        Value(self.own(self.index.step(chain, position)))
    }

    pub fn of_value(&self, value: Value<'db>) -> Type<'db> {
        self.evaluate(value.0).or_unknown()
    }

    /// Follows variables, attributes and imports, as long as each is given just one value other than `None`.
    pub fn origin(&self, value: Value<'db>) -> Option<Origin<'db>> {
        let node = self.first_made(value.0)?;
        let Term::Call(callee, arguments) = node.term() else { return None };
        Some(Origin { callee: self.evaluate(node.at(*callee)), node, arguments })
    }

    /// For a value that is first made as an attribute of the firmware's, such as `Pin.board.LED`: its owner and name.
    pub fn origin_attribute(&self, value: Value<'db>) -> Option<(Type<'db>, &'db str)> {
        let node = self.first_made(value.0)?;
        let Term::Attribute(owner, name) = node.term() else { return None };
        Some((self.evaluate(node.at(*owner)), name))
    }

    /// For the variable of a loop over a tuple or a list that is written out: the values that it takes.
    pub fn rounds(&self, value: Value<'db>) -> Option<Vec<Value<'db>>> {
        let item = self.first_made(value.0)?;
        let Term::Item(iterable) = *item.term() else { return None };
        let whole = self.first_made(item.at(iterable))?;
        let listed =
            if let Term::Collection(_, items, None) = *whole.term() { whole.at(items) } else { whole };
        let (Term::Tuple(items) | Term::Union(items)) = listed.term() else { return None };
        Some(items.iter().take(MAX_ROUNDS).map(|&it| Value(whole.at(it))).collect())
    }

    fn first_made(&self, mut node: Node<'db>) -> Option<Node<'db>> {
        for _ in 0..MAX_STEPS {
            let lookup = match node.term() {
                Term::Binding { kind: BindingKind::Parameter, .. } => return None,
                Term::Binding { value, .. } | Term::Narrowed(value, ..) | Term::Declared(_, value) => {
                    node = node.at(*value);
                    continue;
                }
                Term::Variable(all) | Term::Union(all) if all.len() <= MAX_STEPS => {
                    node = sole(all.iter().filter(|&&it| it != TermId::UNBOUND).map(|&it| node.at(it)))?;
                    continue;
                }
                Term::Unpacked(whole, position) => {
                    let Term::Tuple(items) = node.at(*whole).term() else { return None };
                    node = node.at(*items.get(usize::try_from(*position).ok()?)?);
                    continue;
                }
                Term::Attribute(owner, name) => self.member(&self.evaluate(node.at(*owner)), name),
                Term::ImportFrom(module, name) => self.import_from(node.at(*module), name),
                Term::Inherited(name) => self.inherited(node.program, name),
                _ => return Some(node),
            };
            let Lookup::Found(member) = lookup else { return None };
            let bindings = member.definitions.iter().filter_map(|it| match *it {
                Definition::Binding(binding) => Some(binding),
                Definition::Module(..) => None,
            });
            match sole(bindings)? {
                binding if binding.firmware().is_some() => return Some(node),
                binding => node = binding,
            }
        }
        None
    }
}

fn sole<'db>(all: impl Iterator<Item = Node<'db>>) -> Option<Node<'db>> {
    let is_none = |it: &Node<'_>| matches!(*it.term(), Term::Binding { value, .. } if *it.at(value).term() == Term::Literal(Literal::None));
    let mut values = all.filter(|it| !is_none(it));
    values.next().filter(|_| values.next().is_none())
}
