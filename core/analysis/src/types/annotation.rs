//! What annotations mean, and the type variables in them.

use std::rc::Rc;

use ferrule_syntax::ast::BinaryOp;

use super::value::Node;
use super::{Class, Instance, Literal, Type, Types};
use crate::index::Term;

/// What is nested deeper is unknown.
const MAX_DEPTH: u32 = 16;

/// The value of each type variable. `Self` is among them.
pub(super) type Solution<'db> = [(&'db str, Type<'db>)];

impl<'db> Types<'db> {
    pub(super) fn annotation(&self, node: Node<'db>, solution: &Solution<'db>) -> Type<'db> {
        self.interpret(node, 0, &|name| {
            Type::union(solution.iter().filter(|it| it.0 == name).map(|it| it.1.clone())).or_unknown()
        })
    }

    /// Leaves the type variables in.
    pub(super) fn pattern(&self, node: Node<'db>) -> Type<'db> {
        self.interpret(node, 0, &Type::Variable)
    }

    fn interpret(&self, node: Node<'db>, depth: u32, variable: &dyn Fn(&'db str) -> Type<'db>) -> Type<'db> {
        let inner = |id| self.interpret(node.at(id), depth + 1, variable);
        let (head, arguments) = match node.term() {
            _ if depth > MAX_DEPTH => return Type::Unknown,
            Term::Binary(BinaryOp::Or, left, right) => return Type::union([inner(*left), inner(*right)]),
            Term::Index(head, index) => (node.at(*head), arguments_of(node, index)),
            _ => (node, &[][..]),
        };
        let argument = |at: usize| arguments.get(at).map_or(Type::Unknown, |&it| inner(it).into_part());
        let is_ellipsis = |&id: &_| matches!(&node.program[id], Term::Form(name) if **name == *"...");
        let of_class = |class: Class<'db>| match class.name() {
            "object" | "type" if class.firmware().is_some() => Type::Unknown,
            "tuple" if !arguments.is_empty() && !arguments.iter().any(is_ellipsis) => {
                Type::Tuple((0..arguments.len()).map(argument).collect())
            }
            _ => {
                let arguments = (!arguments.is_empty()).then(|| (0..arguments.len()).map(argument).collect());
                // People's annotations are not enforced, and the firmware's are facts.
                let is_exact = node.firmware().is_some() && !class.name().ends_with("Exception");
                Instance { class, arguments, is_exact }.into_type()
            }
        };
        let ty = self.evaluate(head).map(|it| match *it {
            Type::Class(class) => of_class(class),
            Type::Literal(Literal::None) => Type::NONE,
            Type::Variable(name) | Type::Form(name @ "Self") => variable(name),
            Type::Form("Optional") => Type::union([argument(0), Type::NONE]),
            Type::Form("Union") => Type::union((0..arguments.len()).map(argument)),
            Type::Form("Final" | "ClassVar") => argument(0),
            Type::Form("Iterable" | "Iterator" | "Sequence") => Type::Iterator(Rc::new(argument(0))),
            Type::Form("Generator") => Type::Generator(Rc::new([argument(0), argument(2)])),
            Type::Form("Coroutine") => Type::Coroutine(Rc::new(argument(2))),
            Type::Form("Awaitable") => Type::Coroutine(Rc::new(argument(0))),
            Type::Form(name @ ("List" | "Dict" | "Set" | "Tuple")) => {
                self.builtin_class(&name.to_ascii_lowercase()).map_or(Type::Unknown, of_class)
            }
            _ => Type::Unknown,
        });
        ty.or_unknown()
    }

    /// The names of the type variables that its bases are given, as in `Generic[K, V]`.
    pub(super) fn type_parameters(&self, class: Class<'db>) -> Vec<&'db str> {
        let given = class.term().bases.iter().flat_map(|&base| match &class.0.program[base] {
            Term::Index(_, index) => arguments_of(class.0, index),
            _ => &[],
        });
        let name =
            |&id| if let Type::Variable(name) = self.evaluate(class.0.at(id)) { Some(name) } else { None };
        given.filter_map(name).collect()
    }

    /// Finds what the variables in a pattern must be for a value to fit it.
    pub(super) fn unify(
        &self,
        pattern: &Type<'db>,
        value: &Type<'db>,
        solution: &mut Vec<(&'db str, Type<'db>)>,
    ) {
        match (pattern, value) {
            (Type::Variable(name), _) => solution.push((name, value.replaceable())),
            (Type::Union(all), _) => all.iter().for_each(|it| self.unify(it, value, solution)),
            (Type::Iterator(item), _) => self.unify(item, &self.item(value), solution),
            (Type::Coroutine(pattern), Type::Coroutine(value)) => self.unify(pattern, value, solution),
            (Type::Instance(pattern), Type::Instance(value)) if pattern.class == value.class => {
                for (at, pattern) in pattern.arguments.iter().flat_map(|it| it.iter()).enumerate() {
                    self.unify(pattern, &value.argument(at), solution);
                }
            }
            _ => {}
        }
    }
}

fn arguments_of<'db>(node: Node<'db>, index: &'db crate::index::TermId) -> &'db [crate::index::TermId] {
    if let Term::Tuple(items) = &node.program[*index] { items } else { std::slice::from_ref(index) }
}
