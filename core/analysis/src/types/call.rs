//! What calls give.

use std::rc::Rc;

use super::signature::overloads;
use super::value::Node;
use super::{Class, FunctionKind, Instance, Literal, Lookup, Signature, Type, Types};
use crate::index::{Argument, Passing, Term};

/// Types are worked out only if the callee's result depends on them.
struct Arguments<'a, 'db> {
    passed: Vec<Passing<&'db str>>,
    type_of: &'a dyn Fn(usize) -> Type<'db>,
}

impl<'db> Types<'db> {
    pub(super) fn call_term(
        &self,
        node: Node<'db>,
        callee: &Type<'db>,
        arguments: &'db [Argument],
    ) -> Type<'db> {
        match (callee, arguments.first().map(|it| &node.program[it.value])) {
            (Type::Unknown, _) => return Type::Unknown,
            (Type::Form("TypeVar"), Some(Term::Literal(Literal::Str(name)))) => return Type::Variable(name),
            _ => {}
        }
        let passed = arguments.iter().map(|it| match &it.passing {
            Passing::Positional => Passing::Positional,
            Passing::Keyword(name) => Passing::Keyword(&**name),
            Passing::Star => Passing::Star,
            Passing::DoubleStar => Passing::DoubleStar,
        });
        let type_of = &|at: usize| self.evaluate(node.at(arguments[at].value));
        self.call(callee, &Arguments { passed: passed.collect(), type_of })
    }

    pub(super) fn call_with(&self, callee: &Type<'db>, arguments: &[Type<'db>]) -> Type<'db> {
        let passed = vec![Passing::Positional; arguments.len()];
        self.call(callee, &Arguments { passed, type_of: &|at| arguments[at].clone() })
    }

    /// For the special methods, whose arguments say nothing of their result.
    pub(super) fn call_method(&self, receiver: &Type<'db>, name: &str) -> Type<'db> {
        self.attribute(receiver, name).map(|method| {
            Type::union(
                overloads(method)
                    .iter()
                    .map(|it| self.result(it, &[]))
                    .chain(method.function().is_none().then_some(Type::Unknown)),
            )
        })
    }

    fn call(&self, callee: &Type<'db>, arguments: &Arguments<'_, 'db>) -> Type<'db> {
        callee.map(|it| match it {
            Type::Function(_) | Type::Method(..) => self.call_function(it, arguments),
            Type::Class(class) => self.construct(*class, arguments),
            Type::Instance(_) => match self.look_up(it, "__call__") {
                Lookup::Found(method) if method.ty.function().is_some() => {
                    self.call_function(&method.ty, arguments)
                }
                _ => Type::Unknown,
            },
            // It is there until the real callee is set.
            Type::Literal(Literal::None) if callee.alternatives().len() > 1 => Type::Never,
            _ => Type::Unknown,
        })
    }

    fn call_function(&self, callee: &Type<'db>, arguments: &Arguments<'_, 'db>) -> Type<'db> {
        let mut signatures = overloads(callee);
        if signatures.len() > 1 {
            signatures.retain(|it| self.accepts(it, arguments));
        }
        let results = signatures.iter().map(|signature| {
            let is_generic = |it: Node<'db>| has_variables(&self.pattern(it));
            let annotation = signature.function.term().annotation.map(|it| signature.function.0.at(it));
            if !annotation.is_some_and(is_generic) {
                return self.result(signature, &[]);
            }
            let (solution, default) = self.solution(signature, arguments);
            Type::union([self.result(signature, &solution)].into_iter().chain(default))
        });
        match signatures.len() {
            0 => Type::Unknown,
            _ => Type::union(results),
        }
    }

    fn accepts(&self, signature: &Signature<'db>, arguments: &Arguments<'_, 'db>) -> bool {
        let matching = signature.match_passed(arguments.passed.iter().copied());
        let fits = |(at, parameter): (usize, &Option<usize>)| {
            let Some(annotation) = parameter.and_then(|it| signature.parameters[it].annotation) else {
                return true;
            };
            let (wanted, given) =
                (self.pattern(signature.function.0.at(annotation)), (arguments.type_of)(at));
            let mut given = given.alternatives().iter().peekable();
            given.peek().is_none()
                || given.any(|it| wanted.alternatives().iter().any(|wanted| self.may_fit(it, wanted)))
        };
        matching.mismatches.is_empty() && matching.parameters.iter().enumerate().all(fits)
    }

    /// Rough, and only for choosing among overloads.
    fn may_fit(&self, given: &Type<'db>, wanted: &Type<'db>) -> bool {
        match (self.as_instance(given), self.as_instance(wanted)) {
            (Some(given), Some(wanted)) => {
                let ancestry = self.ancestry(given.class);
                let is_promoted = matches!(
                    (given.class.name(), wanted.class.name()),
                    ("int" | "bool", "float" | "bool") | ("bytearray" | "memoryview", "bytes")
                );
                is_promoted || !ancestry.is_complete || ancestry.classes.contains(&wanted.class)
            }
            (Some(_), None) => *wanted != Type::NONE,
            (None, Some(_)) => *given != Type::NONE,
            (None, None) => true,
        }
    }

    /// Also gives the argument for `default`, which a function such as `next` can return too.
    fn solution(
        &self,
        signature: &Signature<'db>,
        arguments: &Arguments<'_, 'db>,
    ) -> (Vec<(&'db str, Type<'db>)>, Option<Type<'db>>) {
        let (mut solution, mut default) = (Vec::new(), None);
        let matching = signature.match_passed(arguments.passed.iter().copied());
        for (at, parameter) in matching.parameters.into_iter().enumerate() {
            let Some(parameter) = parameter.map(|it| &signature.parameters[it]) else { continue };
            let pattern = parameter.annotation.map(|it| self.pattern(signature.function.0.at(it)));
            if let Some(pattern) = pattern.filter(has_variables) {
                self.unify(&pattern, &(arguments.type_of)(at), &mut solution);
            } else if *parameter.name == *"default" {
                default = Some((arguments.type_of)(at).replaceable());
            }
        }
        (solution, default)
    }

    /// What a call gives, whatever its arguments are.
    pub fn returns(&self, signature: &Signature<'db>) -> Type<'db> {
        self.result(signature, &[]).or_unknown()
    }

    fn result(&self, signature: &Signature<'db>, solution: &[(&'db str, Type<'db>)]) -> Type<'db> {
        let (function, term) = (signature.function, signature.function.term());
        let of = |id| self.evaluate(function.0.at(id));
        let declared = term
            .annotation
            .map(|it| self.annotation(function.0.at(it), &self.with_receiver(signature, solution)));
        let value = match declared.filter(|it| *it != Type::Unknown) {
            Some(declared) if term.kind != FunctionKind::Coroutine => return declared,
            Some(declared) => declared,
            None => self.as_seen_by(signature, of(term.returns)),
        };
        match term.kind {
            FunctionKind::Plain => value,
            FunctionKind::Generator => {
                Type::Generator(Rc::new([of(term.yields).into_part(), value.into_part()]))
            }
            FunctionKind::Coroutine => Type::Coroutine(Rc::new(value.into_part())),
        }
    }

    fn as_seen_by(&self, signature: &Signature<'db>, returned: Type<'db>) -> Type<'db> {
        let (Some(receiver @ Type::Instance(instance)), Some(class)) =
            (&signature.receiver, signature.function.class())
        else {
            return returned;
        };
        // A subclass may override the method.
        let returned = if instance.is_exact { returned } else { returned.replaceable() };
        returned.map(|it| if *it == Type::instance(class, false) { receiver.clone() } else { it.clone() })
    }

    fn with_receiver(
        &self,
        signature: &Signature<'db>,
        solution: &[(&'db str, Type<'db>)],
    ) -> Vec<(&'db str, Type<'db>)> {
        let mut solution = solution.to_vec();
        let instance = match &signature.receiver {
            Some(Type::Class(class)) => Some(Instance { class: *class, arguments: None, is_exact: true }),
            receiver => receiver.as_ref().and_then(|it| self.as_instance(it)),
        };
        if let Some(instance) = instance {
            let names = self.type_parameters(instance.class).into_iter().enumerate();
            solution.extend(names.map(|(at, name)| (name, instance.argument(at))));
            solution.push(("Self", instance.into_type()));
        }
        solution
    }

    fn construct(&self, class: Class<'db>, arguments: &Arguments<'_, 'db>) -> Type<'db> {
        let instance = Instance { class, arguments: None, is_exact: true };
        if class.firmware() == Some("builtins") {
            match (class.name(), arguments.passed.len()) {
                ("type", 1) => return self.attribute(&(arguments.type_of)(0), "__class__"),
                ("type" | "super", _) => return Type::Unknown,
                ("property" | "staticmethod" | "classmethod", count) => {
                    let is_first = count > 0 && arguments.passed[0] == Passing::Positional;
                    let function = if is_first { (arguments.type_of)(0) } else { Type::Unknown };
                    return wrapped(class, &function).unwrap_or(Type::Unknown);
                }
                _ => {}
            }
        }
        let is_custom =
            |it: &Class<'db>| it.firmware().is_none() && it.term().members.contains_key("__new__");
        if self.ancestry(class).classes.iter().any(is_custom) {
            return Type::union([instance.into_type(), Type::Unknown]);
        }
        let names = self.type_parameters(class);
        let signatures = if names.is_empty() { None } else { self.constructors(class) };
        let Some([signature]) = signatures.as_deref() else { return instance.into_type() };
        let solution = self.solution(signature, arguments).0;
        let value =
            |name| self.held(&Type::union(solution.iter().filter(|it| it.0 == name).map(|it| it.1.clone())));
        Type::generic(class, names.into_iter().map(value))
    }
}

/// What `property`, `staticmethod` and `classmethod` make of a function.
pub(super) fn wrapped<'db>(wrapper: Class<'db>, function: &Type<'db>) -> Option<Type<'db>> {
    let wrap = match (wrapper.firmware()?, wrapper.name()) {
        ("builtins", "property") => Type::Property,
        ("builtins", "staticmethod") => Type::StaticMethod,
        ("builtins", "classmethod") => Type::ClassMethod,
        _ => return None,
    };
    Some(wrap(Rc::new(function.clone().into_part())))
}

fn has_variables(pattern: &Type<'_>) -> bool {
    matches!(pattern, Type::Variable(name) if *name != "Self") || pattern.inner().iter().any(has_variables)
}
