//! The attributes of values, classes and modules, and how sure we are that one is missing.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::definition::{bindings, distinct};
use super::hierarchy::Ancestry;
use super::value::Node;
use super::{Class, Definition, Instance, Literal, Type, Types};
use crate::index::{ANY_NAME, Program, Store};

/// How many are searched for a member that their base lacks.
const MAX_SUBCLASSES: usize = 100;

#[derive(Clone)]
pub enum Lookup<'db> {
    Found(Member<'db>),
    /// The set of members is certainly complete, and lacks it.
    Absent,
    /// Nothing in sight supplies it, but a subclass, a stand-in or a file that is elsewhere could.
    Unseen,
    /// A base is unknown, or there is a `__getattr__`, a `setattr` or the like.
    Unknown,
}

#[derive(Clone)]
pub struct Member<'db> {
    pub ty: Type<'db>,
    /// Empty for the likes of `__class__`.
    pub definitions: Rc<[Definition<'db>]>,
}

impl<'db> Lookup<'db> {
    pub(super) fn implicit(ty: Type<'db>) -> Self {
        Self::Found(Member { ty, definitions: Rc::default() })
    }

    pub fn ty(self) -> Type<'db> {
        if let Self::Found(member) = self { member.ty } else { Type::Unknown }
    }

    pub fn definitions(self) -> Vec<Definition<'db>> {
        if let Self::Found(member) = self { member.definitions.to_vec() } else { Vec::new() }
    }

    /// For a value that may be either of two.
    pub(super) fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Found(a), Self::Found(b)) => {
                let added =
                    b.definitions.iter().filter(|it| !a.definitions.iter().take(8).any(|known| known == *it));
                let definitions = a.definitions.iter().chain(added).cloned().collect();
                Self::Found(Member { ty: Type::union([a.ty, b.ty]), definitions })
            }
            (Self::Found(it), Self::Unknown) | (Self::Unknown, Self::Found(it)) => {
                Self::Found(Member { ty: Type::union([it.ty, Type::Unknown]), ..it })
            }
            (found @ Self::Found(_), _) | (_, found @ Self::Found(_)) => found,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Absent, Self::Absent) => Self::Absent,
            _ => Self::Unseen,
        }
    }
}

type Lookups<'db> = FxHashMap<Box<str>, Lookup<'db>>;

#[derive(Default)]
pub struct Cache<'db> {
    /// By class, and whether the instance is exactly of it.
    members: RefCell<FxHashMap<(Class<'db>, bool), Lookups<'db>>>,
}

impl<'db> Types<'db> {
    /// Of a union, it is found if any alternative has it, and absent if all lack it.
    pub fn member(&self, ty: &Type<'db>, name: &str) -> Lookup<'db> {
        match self.look_up_any(ty, name) {
            Lookup::Found(member) => Lookup::Found(Member { ty: member.ty.or_unknown(), ..member }),
            // The runtime supplies many of these, and stubs list only some.
            _ if name.starts_with("__") && name.ends_with("__") => Lookup::Unknown,
            missing => missing,
        }
    }

    fn look_up_any(&self, ty: &Type<'db>, name: &str) -> Lookup<'db> {
        ty.alternatives()
            .iter()
            .map(|it| self.look_up(it, name))
            .reduce(Lookup::or)
            .unwrap_or(Lookup::Unknown)
    }

    pub(super) fn attribute(&self, ty: &Type<'db>, name: &str) -> Type<'db> {
        ty.map(|it| match self.look_up(it, name) {
            // Reading it would raise, so the value comes from another alternative.
            Lookup::Absent if ty.alternatives().len() > 1 => Type::Never,
            other => other.ty(),
        })
    }

    /// Takes one alternative.
    pub(super) fn look_up(&self, ty: &Type<'db>, name: &str) -> Lookup<'db> {
        match ty {
            Type::Module(module) => self.in_module(module, name),
            Type::Class(_) | Type::Function(_) if name == "__name__" => Lookup::implicit(self.builtin("str")),
            Type::Class(class) => self.in_class(ty, *class, true, name),
            Type::Super(class) => self.in_bases(*class, name),
            Type::Literal(Literal::None) => Lookup::Absent,
            Type::Instance(it) if it.arguments.is_none() && it.class.firmware().is_none() => {
                self.remembered(ty, it, name)
            }
            _ => self
                .as_instance(ty)
                .map_or(Lookup::Unknown, |it| self.in_class(ty, it.class, it.is_exact, name)),
        }
    }

    fn remembered(&self, ty: &Type<'db>, instance: &Instance<'db>, name: &str) -> Lookup<'db> {
        let key = (instance.class, instance.is_exact);
        if let Some(known) = self.classes.members.borrow().get(&key).and_then(|it| it.get(name)) {
            return known.clone();
        }
        let (found, is_final) = self.watching(|| self.in_class(ty, instance.class, instance.is_exact, name));
        if is_final {
            self.classes.members.borrow_mut().entry(key).or_default().insert(name.into(), found.clone());
        }
        found
    }

    pub(super) fn found(&self, variable: Node<'db>) -> Lookup<'db> {
        Lookup::Found(Member { ty: self.evaluate(variable), definitions: bindings(variable).collect() })
    }

    fn in_bases(&self, class: Class<'db>, name: &str) -> Lookup<'db> {
        let ancestry = self.ancestry(class);
        match declared(&ancestry.classes[1..], name) {
            // With an unknown base, it may not be the one that is found first.
            Some(variable) if ancestry.is_complete => self.bound(variable, &Type::instance(class, false)),
            Some(variable) => self.bound(variable, &Type::instance(class, false)).or(Lookup::Unknown),
            None if ancestry.is_complete => Lookup::Unseen,
            None => Lookup::Unknown,
        }
    }

    /// `receiver` is the class or one of its instances.
    fn in_class(&self, receiver: &Type<'db>, class: Class<'db>, is_exact: bool, name: &str) -> Lookup<'db> {
        let is_class = matches!(receiver, Type::Class(_));
        if name == "__class__" && !is_class {
            return Lookup::implicit(Type::union(
                [Type::Class(class)].into_iter().chain((!is_exact).then_some(Type::Unknown)),
            ));
        }
        let ancestry = self.ancestry(class);
        let variable = declared(&ancestry.classes, name);
        let in_body = variable.map(|it| self.bound(it, receiver));
        let is_native = class.firmware().is_some();
        let is_property = || variable.is_some_and(|it| matches!(self.evaluate(it), Type::Property(_)));
        if let Some(found) = in_body.clone().filter(|_| is_native || is_property()) {
            return found;
        }
        let assigned = self.assigned(&ancestry, is_class, is_exact, name);
        let found = [in_body, assigned].into_iter().flatten().reduce(Lookup::or);
        match found.or_else(|| self.in_subclasses(receiver, class, name).filter(|_| !is_exact)) {
            Some(Lookup::Found(it)) if !is_class => Lookup::Found(Member { ty: it.ty.replaceable(), ..it }),
            Some(found) => found,
            None => {
                let is_dynamic = !ancestry.is_complete
                    || !is_class && declared(&ancestry.classes, "__getattr__").is_some()
                    || !is_native && self.assigned(&ancestry, is_class, is_exact, ANY_NAME).is_some();
                let is_described = |it: &Class<'db>| it.firmware().is_none() && it.0.program.is_stub;
                match is_exact && !ancestry.classes.iter().any(is_described) {
                    _ if is_dynamic || !is_native && self.is_assigned_nearby(name) => Lookup::Unknown,
                    true => Lookup::Absent,
                    false => Lookup::Unseen,
                }
            }
        }
    }

    /// The files whose assignments to attributes count for a class: its own, its bases' and this one.
    fn programs(&self, ancestry: &Ancestry<'db>) -> Vec<&'db Program> {
        let mut programs: Vec<&Program> = Vec::new();
        for program in ancestry.classes.iter().map(|it| it.0.program).chain([&self.index.program]) {
            if !program.stores.is_empty() && !programs.iter().any(|&it| std::ptr::eq(it, program)) {
                programs.push(program);
            }
        }
        programs
    }

    /// Whether a store can be to the class or instance: certainly not, for all we know, or yes.
    fn reaches(
        &self,
        receiver: Node<'db>,
        ancestry: &Ancestry<'db>,
        is_class: bool,
        is_exact: bool,
    ) -> Option<bool> {
        let is_related = |other: Class<'db>| {
            ancestry.classes.contains(&other)
                || !is_exact && self.ancestry(other).classes.contains(&ancestry.classes[0])
        };
        let receiver = self.evaluate(receiver);
        let is_reached = receiver.alternatives().iter().any(|it| match it {
            Type::Class(class) => is_related(*class),
            Type::Instance(it) => !is_class && is_related(it.class),
            _ => false,
        });
        // Few of the firmware's objects take new attributes.
        (is_reached || receiver.has_unknown() && ancestry.classes[0].firmware().is_none())
            .then_some(is_reached)
    }

    fn assigned(
        &self,
        ancestry: &Ancestry<'db>,
        is_class: bool,
        is_exact: bool,
        name: &str,
    ) -> Option<Lookup<'db>> {
        let below = if is_exact { Vec::new() } else { self.descendants(ancestry.classes[0]) };
        let through_self = ancestry.classes.iter().chain(&below).filter(|_| !is_class).flat_map(|class| {
            class.term().attributes.get(name).into_iter().flatten().map(|&id| class.0.at(id))
        });
        let (mut nodes, mut may_be_assigned) = (Vec::from_iter(through_self), false);
        for program in self.programs(ancestry) {
            for &Store { receiver, binding } in program.stores.get(name).into_iter().flatten() {
                match self.reaches(Node { program, id: receiver }, ancestry, is_class, is_exact) {
                    Some(true) => nodes.push(Node { program, id: binding }),
                    Some(false) => may_be_assigned = true,
                    None => {}
                }
            }
        }
        let found = (!nodes.is_empty()).then(|| {
            let ty = Type::union(nodes.iter().map(|&it| self.evaluate(it)));
            Lookup::Found(Member { ty, definitions: nodes.into_iter().map(Definition::Binding).collect() })
        });
        found.into_iter().chain(may_be_assigned.then_some(Lookup::Unknown)).reduce(Lookup::or)
    }

    /// A base may use what its subclasses, or their other bases, supply.
    fn in_subclasses(&self, receiver: &Type<'db>, class: Class<'db>, name: &str) -> Option<Lookup<'db>> {
        let subclasses = self.descendants(class).into_iter().take(MAX_SUBCLASSES).map(|it| self.ancestry(it));
        let found = subclasses.filter_map(|it| {
            let in_body = declared(&it.classes, name).map(|variable| self.bound(variable, receiver));
            in_body
                .or_else(|| self.assigned(&it, false, true, name))
                .or((!it.is_complete).then_some(Lookup::Unknown))
        });
        found.reduce(Lookup::or)
    }

    /// Whether a subclass in its file has another method for a call that could reach it.
    pub fn may_be_overridden(&self, callee: &Type<'db>) -> bool {
        let Type::Method(function, receiver) = callee else { return false };
        let Type::Instance(Instance { class, is_exact: false, .. }) = **receiver else { return false };
        let program = class.0.program;
        let mut subclasses = program.subclasses.iter().take(1000).map(|&id| Class(Node { program, id }));
        subclasses.any(|it| {
            it.term().members.contains_key(function.name()) && self.ancestry(it).classes[1..].contains(&class)
        })
    }

    /// A member of a class's body, as it is seen through the class or an instance.
    fn bound(&self, variable: Node<'db>, receiver: &Type<'db>) -> Lookup<'db> {
        let is_class = matches!(receiver, Type::Class(_));
        let bind = |function: &Type<'db>, to: &Type<'db>| {
            function.map(|it| match it {
                Type::Function(function) => Type::Method(*function, Rc::new(to.clone().into_part())),
                _ => Type::Unknown,
            })
        };
        let is_descriptor =
            |it: &Instance<'db>| declared(&self.ancestry(it.class).classes, "__get__").is_some();
        let ty = self.evaluate(variable).map(|it| match it {
            Type::Function(function) if function.name() == "__new__" => it.clone(),
            // A built-in function that is stored in a class does not take the instance.
            Type::Function(function)
                if !is_class && (function.firmware().is_none() || function.class().is_some()) =>
            {
                bind(it, receiver)
            }
            Type::Property(getter) if !is_class => self.call_with(&bind(getter, receiver), &[]),
            Type::Property(_) => Type::Unknown,
            Type::StaticMethod(function) => (**function).clone(),
            Type::ClassMethod(function) => bind(
                function,
                &self.as_instance(receiver).map_or(receiver.clone(), |it| Type::Class(it.class)),
            ),
            Type::Instance(instance) if is_descriptor(instance) => Type::Unknown,
            _ => it.clone(),
        });
        Lookup::Found(Member { ty, definitions: bindings(variable).collect() })
    }

    /// One definition for each attribute that any alternative is known to have.
    pub fn members(&self, ty: &Type<'db>) -> Vec<Definition<'db>> {
        distinct(ty.alternatives().iter().flat_map(|it| match it {
            Type::Module(module) => self.module_members(module),
            Type::Class(class) => self.class_members(*class, 0, true),
            Type::Super(class) => self.class_members(*class, 1, true),
            _ => self.as_instance(it).map(|it| self.class_members(it.class, 0, false)).unwrap_or_default(),
        }))
    }

    fn class_members(&self, class: Class<'db>, skipped: usize, is_class: bool) -> Vec<Definition<'db>> {
        let ancestry = self.ancestry(class);
        let variables = ancestry.classes[skipped..]
            .iter()
            .flat_map(|it| it.term().members.values().map(|&id| it.0.at(id)));
        let mut all: Vec<_> = variables.filter_map(|it| bindings(it).next()).collect();
        for class in ancestry.classes.iter().filter(|_| !is_class) {
            all.extend(class.term().attributes.values().map(|it| Definition::Binding(class.0.at(it[0]))));
        }
        for program in self.programs(&ancestry) {
            for &Store { receiver, binding } in program.stores.values().flatten() {
                if self.reaches(Node { program, id: receiver }, &ancestry, is_class, true) == Some(true) {
                    all.push(Definition::Binding(Node { program, id: binding }));
                }
            }
        }
        all
    }
}

/// The `Variable` in the first of the classes whose body has the name.
fn declared<'db>(classes: &[Class<'db>], name: &str) -> Option<Node<'db>> {
    classes.iter().find_map(|class| Some(class.0.at(*class.term().members.get(name)?)))
}
