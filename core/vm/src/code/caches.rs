//! Remembered results of looking up names. They all go at once when any dict that they rest on gains
//! or loses a key, which a program that has started up rarely causes, so using one needs no check.

use std::rc::Rc;

use super::Code;
use super::op::Op;
use crate::objects::class::Lookup;
use crate::objects::table;
use crate::qstr::Qstr;
use crate::types::{self, flag};
use crate::value::{Res, Value};
use crate::vm::Vm;

const LOOKUPS: usize = 1024;

#[derive(Clone)]
pub(crate) struct Caches {
    lookups: Box<[Remembered; LOOKUPS]>,
    /// Lookups from an earlier one are void.
    generation: u64,
    /// The ops that hold an address, and the object in which they found it.
    sites: Vec<(Rc<Code>, usize, Value)>,
}

#[derive(Clone, Copy, Default)]
struct Remembered {
    key: (Value, u32),
    generation: u64,
    lookup: Lookup,
}

impl Default for Caches {
    fn default() -> Self {
        Self { lookups: Box::new([Remembered::default(); LOOKUPS]), generation: 1, sites: Vec::new() }
    }
}

impl Caches {
    /// The ops that hold an address, as they are now.
    pub(crate) fn ops(&self) -> impl Iterator<Item = (Rc<Code>, usize, Op)> {
        self.sites.iter().map(|(code, at, _)| (code.clone(), *at, code.body.slot(*at).get()))
    }

    pub(super) fn owners(&self) -> impl Iterator<Item = Value> {
        self.sites.iter().map(|&(_, _, owner)| owner)
    }
}

impl Vm {
    #[inline(never)]
    pub(crate) fn forget_lookups(&mut self) {
        self.caches.generation += 1;
        for (code, at, _) in self.caches.sites.drain(..) {
            code.body.slot(at).update(Op::without_cache);
        }
    }

    /// Replaces the running op, which has no cache yet, with one that holds something found in `owner`.
    pub(crate) fn cache_in_op(&mut self, op: Op, owner: Value) {
        let frame = self.frames.top();
        frame.replace_op(op);
        self.caches.sites.push((frame.code.clone(), frame.position(), owner));
    }

    #[inline(always)]
    fn remembered(&mut self, owner: Value, name: Qstr, search: impl FnOnce(&Self) -> Lookup) -> Lookup {
        let (key, generation) = ((owner, name.0), self.caches.generation);
        let place = ((owner.0 >> 4).wrapping_mul(31) ^ name.0) as usize % LOOKUPS;
        let known = &self.caches.lookups[place];
        if known.key == key && known.generation == generation {
            return known.lookup;
        }
        let lookup = search(self);
        self.caches.lookups[place] = Remembered { key, generation, lookup };
        lookup
    }

    /// Searches a class and its bases, or a class's tuple of bases.
    #[inline]
    pub(crate) fn lookup(&mut self, class: Value, name: Qstr) -> Lookup {
        if self.is_object(class, types::TYPE) && !self.has_flag(class, flag::CLASS) {
            return Lookup { entry: None, native_first: class != types::OBJECT };
        }
        self.remembered(class, name, |vm| vm.search_members(class, name))
    }

    #[inline]
    pub(crate) fn built_in_member(&mut self, built_in: Value, name: Qstr) -> Res<Option<Value>> {
        let members = table::map(self.members_of(built_in)?);
        let lookup = self.remembered(built_in, name, |vm| Lookup {
            entry: members.find_name(vm, name),
            native_first: true,
        });
        Ok(lookup.entry.map(|entry| entry.value(self)))
    }
}
