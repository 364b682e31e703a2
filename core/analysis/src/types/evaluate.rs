//! The type of each kind of term.

use std::rc::Rc;

use super::value::Node;
use super::{Class, Function, Instance, Literal, Lookup, Type, Types};
use crate::index::{Term, TermId, Test};

impl<'db> Types<'db> {
    pub(super) fn evaluate(&self, node: Node<'db>) -> Type<'db> {
        match node.term() {
            Term::Unknown => Type::Unknown,
            Term::Unbound => Type::Never,
            Term::Literal(Literal::Any(class @ ("list" | "tuple" | "dict")))
            | Term::Fact(Literal::Any(class @ "tuple")) => self.builtin(class),
            Term::Literal(literal) | Term::Fact(literal) => Type::Literal(literal.clone()),
            Term::Function(_) => Type::Function(Function(node)),
            Term::Class(_) => Type::Class(Class(node)),
            Term::Receiver(class) => Type::instance(Class(node.at(*class)), false),
            Term::Super(class) => Type::Super(Class(node.at(*class))),
            Term::Form(name) => Type::Form(name),
            Term::Slice => self.builtin("slice"),
            _ => self.solve(node),
        }
    }

    /// Called by the solver only.
    pub(super) fn compute(&self, node: Node<'db>) -> Type<'db> {
        let of = |id: &TermId| self.evaluate(node.at(*id));
        match node.term() {
            Term::Probe(value) | Term::Binding { value, .. } => of(value),
            Term::Union(parts) => Type::union(parts.iter().map(of)),
            Term::Variable(bindings) => match Type::union(bindings.iter().map(of)) {
                Type::Literal(Literal::None) => Type::NONE.replaceable(),
                _ if bindings.is_empty() => Type::Unknown,
                ty => ty,
            },
            Term::Inherited(name) => match self.inherited(node.program, name) {
                // It was only the fallback of a global that may have no value yet.
                Lookup::Absent if node.program.globals.contains_key(name) => Type::Never,
                found => found.ty(),
            },
            Term::Import(path) => self.import(node.program, path),
            Term::ImportFrom(module, name) => self.import_from(node.at(*module), name).ty(),
            Term::Attribute(owner, name) => self.attribute(&of(owner), name),
            Term::Call(callee, arguments) => self.call_term(node, &of(callee), arguments),
            Term::Index(owner, index) => self.subscript(&of(owner), node.at(*index)),
            Term::Tuple(items) => Type::Tuple(items.iter().map(|it| of(it).into_part()).collect()),
            Term::Collection(class, items, values) => {
                let Some(class) = self.builtin_class(class) else { return Type::Unknown };
                Type::generic(
                    class,
                    [Some(items), values.as_ref()].into_iter().flatten().map(|it| self.held(&of(it))),
                )
            }
            Term::Generator(item) => Type::Generator(Rc::new([of(item).into_part(), Type::NONE])),
            Term::Binary(op, left, right) => self.binary(*op, &of(left), &of(right)),
            Term::Unary(op, operand) => self.unary(*op, &of(operand)),
            Term::Item(iterable) => self.item(&of(iterable)),
            Term::AsyncItem(iterable) => {
                awaited(&self.call_method(&self.call_method(&of(iterable), "__aiter__"), "__anext__"))
            }
            Term::Unpacked(value, position) => of(value).map(|it| match it {
                Type::Tuple(items) => at_position(items, i64::from(*position)),
                _ => self.item(it),
            }),
            Term::Await(value) => awaited(&of(value)),
            Term::Caught(classes) => instances_of(&of(classes)),
            Term::Declared(annotation, value) => match (node.program.is_stub, &node.program[*value]) {
                (true, Term::Literal(_) | Term::Unary(..)) => of(value),
                _ => match self.annotation(node.at(*annotation), &[]) {
                    Type::Unknown => of(value),
                    declared => declared,
                },
            },
            Term::Narrowed(value, test, outcome) => self.narrowed(node, &of(value), *test, *outcome),
            Term::Decorated(decorator, value) => self.decorated(node.at(*decorator), &of(value)),
            _ => Type::Unknown,
        }
    }

    /// The type of a container's items, given those that it was seen to get. Other code may add more.
    pub(super) fn held(&self, seen: &Type<'db>) -> Type<'db> {
        seen.replaceable().map(|it| match (it, self.as_instance(it)) {
            (Type::Literal(_) | Type::Instance(_), Some(instance)) => {
                Type::Instance(Instance { is_exact: false, ..instance })
            }
            _ => it.clone(),
        })
    }

    fn narrowed(&self, node: Node<'db>, value: &Type<'db>, test: Test, outcome: bool) -> Type<'db> {
        let keep_if = |keep: &dyn Fn(&Type<'db>) -> bool| {
            Type::union(value.alternatives().iter().filter(|it| keep(it)).cloned())
        };
        let classes = match test {
            Test::Truthy => return keep_if(&|it| it.literal().and_then(Literal::truth) != Some(!outcome)),
            Test::IsNone if outcome => return value.map(|_| Type::NONE),
            Test::IsNone => return keep_if(&|it| *it != Type::NONE),
            Test::IsInstance(classes) => instances_of(&self.evaluate(node.at(classes))),
        };
        let is_one = |ty: &Type<'db>| {
            let ancestry = self.as_instance(ty).map(|it| self.ancestry(it.class));
            let has = |class| ancestry.as_ref().is_some_and(|it| it.classes.contains(class));
            classes.alternatives().iter().any(|it| matches!(it, Type::Instance(it) if has(&it.class)))
        };
        match outcome {
            true => value.map(|it| if is_one(it) { it.clone() } else { classes.clone() }),
            false => keep_if(&|it| !is_one(it)),
        }
    }

    fn decorated(&self, decorator: Node<'db>, value: &Type<'db>) -> Type<'db> {
        // `@name.setter` leaves the getter in place.
        if let Term::Attribute(property, name) = decorator.term()
            && matches!(&**name, "setter" | "deleter")
        {
            return self.evaluate(decorator.at(*property)).map(|it| match it {
                Type::Property(_) => it.clone(),
                _ => Type::Unknown,
            });
        }
        match self.evaluate(decorator) {
            Type::Class(class) => super::call::wrapped(class, value).unwrap_or(Type::Unknown),
            _ => Type::Unknown,
        }
    }
}

pub(super) fn at_position<'db>(items: &[Type<'db>], position: i64) -> Type<'db> {
    let position = if position < 0 { position + items.len() as i64 } else { position };
    usize::try_from(position).ok().and_then(|at| items.get(at)).cloned().unwrap_or(Type::Unknown)
}

fn awaited<'db>(value: &Type<'db>) -> Type<'db> {
    value.map(|it| match it {
        Type::Coroutine(result) => (**result).clone(),
        Type::Generator(both) => both[1].clone(),
        _ => Type::Unknown,
    })
}

/// Takes a class or a tuple of classes, as `isinstance` and `except` do.
fn instances_of<'db>(classes: &Type<'db>) -> Type<'db> {
    classes.map(|it| match it {
        Type::Class(class) if !matches!(class.name(), "object" | "type") => Type::instance(*class, false),
        Type::Tuple(all) => Type::union(all.iter().map(instances_of)),
        _ => Type::Unknown,
    })
}
