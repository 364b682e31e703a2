//! Which classes derive from which.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::Node;
use super::{Class, Instance, Literal, Source, Type, Types};
use crate::index::Program;

/// A class with more ancestors has unknown ones.
const MAX_ANCESTORS: usize = 64;

pub struct Ancestry<'db> {
    /// The class and its bases, in the order in which MicroPython searches them: depth first.
    pub classes: Vec<Class<'db>>,
    /// Whether all of them, and all that their bodies define, are known.
    pub is_complete: bool,
}

type Descendants<'db> = FxHashMap<Class<'db>, Vec<Class<'db>>>;

#[derive(Default)]
pub struct Cache<'db> {
    ancestries: RefCell<FxHashMap<Class<'db>, Rc<Ancestry<'db>>>>,
    descendants: RefCell<FxHashMap<Source, Rc<Descendants<'db>>>>,
}

impl<'db> Types<'db> {
    pub fn ancestry(&self, class: Class<'db>) -> Rc<Ancestry<'db>> {
        if let Some(known) = self.hierarchy.ancestries.borrow().get(&class) {
            return known.clone();
        }
        let (ancestry, is_final) = self.watching(|| {
            let (mut classes, mut is_complete, mut pending) = (Vec::new(), true, vec![class]);
            while let Some(next) = pending.pop() {
                is_complete &= !next.term().is_open && classes.len() < MAX_ANCESTORS;
                if classes.contains(&next) || classes.len() >= MAX_ANCESTORS {
                    continue;
                }
                classes.push(next);
                for &base in next.term().bases.iter().rev() {
                    let base = self.evaluate(next.0.at(base));
                    is_complete &= matches!(base, Type::Class(_) | Type::Form("Generic"));
                    let known = base.alternatives().iter().rev();
                    pending.extend(
                        known.filter_map(|it| if let Type::Class(it) = it { Some(*it) } else { None }),
                    );
                }
            }
            Rc::new(Ancestry { classes, is_complete })
        });
        if is_final {
            self.hierarchy.ancestries.borrow_mut().insert(class, ancestry.clone());
        }
        ancestry
    }

    /// Any one value as an instance of its class. `None`, functions, classes and modules have none.
    pub fn as_instance(&self, ty: &Type<'db>) -> Option<Instance<'db>> {
        let (class, item) = match ty {
            Type::Instance(instance) => return Some(instance.clone()),
            Type::Literal(Literal::None) => return None,
            Type::Literal(literal) => (literal.class(), None),
            Type::Tuple(items) => ("tuple", Some(Type::union(items.iter().cloned()).into_part())),
            Type::Generator(both) => ("_Generator", Some(both[0].clone())),
            Type::Coroutine(_) => ("_Generator", None),
            _ => return None,
        };
        Some(Instance {
            class: self.builtin_class(class)?,
            arguments: item.map(|it| [it].into()),
            is_exact: true,
        })
    }

    /// The subclasses, direct or not, in the class's own file and in this one.
    pub(super) fn descendants(&self, class: Class<'db>) -> Vec<Class<'db>> {
        let own = Some(&self.index.program).filter(|&it| !std::ptr::eq(it, class.0.program));
        let programs = [class.0.program].into_iter().chain(own).filter(|_| class.firmware().is_none());
        programs.flat_map(|it| self.descendants_in(it).get(&class).cloned().unwrap_or_default()).collect()
    }

    fn descendants_in(&self, program: &'db Program) -> Rc<Descendants<'db>> {
        if let Some(known) = self.hierarchy.descendants.borrow().get(&program.source) {
            return known.clone();
        }
        let (all, is_final) = self.watching(|| {
            let mut all = Descendants::default();
            for class in program.subclasses.iter().map(|&id| Class(Node { program, id })) {
                self.ancestry(class).classes[1..]
                    .iter()
                    .for_each(|&base| all.entry(base).or_default().push(class));
            }
            Rc::new(all)
        });
        if is_final {
            self.hierarchy.descendants.borrow_mut().insert(program.source, all.clone());
        }
        all
    }
}
