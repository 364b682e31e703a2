//! The part of a program that other modules can tell anything of.

use super::{Program, Store, Term, TermId, of_file};
use crate::db::{Db, File, Project};

/// Equal after any edit that changes no global, attribute, signature or returned expression. Then no importer is
/// checked again.
#[salsa::tracked]
pub fn exports(db: &dyn Db, file: File, project: Project) -> Program {
    prune(&of_file(db, file, project).program).0
}

/// For each term of the exports, the same term in the whole file.
#[salsa::tracked(lru = 64)]
pub fn origins(db: &dyn Db, file: File, project: Project) -> Vec<TermId> {
    prune(&of_file(db, file, project).program).1
}

struct Numbering {
    origins: Vec<TermId>,
    new_ids: Vec<Option<TermId>>,
}

impl Numbering {
    fn keep(&mut self, id: TermId) -> TermId {
        *self.new_ids[id.index()].get_or_insert_with(|| {
            self.origins.push(id);
            TermId(self.origins.len() as u32 - 1)
        })
    }
}

fn prune(whole: &Program) -> (Program, Vec<TermId>) {
    let mut ids = Numbering { origins: Vec::new(), new_ids: vec![None; whole.terms.len()] };
    ids.keep(TermId::UNKNOWN);
    ids.keep(TermId::UNBOUND);
    let (mut globals, mut stores, mut stars) =
        (whole.globals.clone(), whole.stores.clone(), whole.stars.clone());
    let stored = stores.values_mut().flatten().flat_map(|Store { receiver, binding }| [receiver, binding]);
    globals.values_mut().chain(stored).chain(&mut stars).for_each(|id| *id = ids.keep(*id));

    let mut terms: Vec<Term> = Vec::new();
    while let Some(&id) = ids.origins.get(terms.len()) {
        let mut term = whole[id].clone();
        term.each_part(&mut |part| *part = ids.keep(*part));
        terms.push(term);
    }
    terms.shrink_to_fit();
    let subclasses = whole.subclasses.iter().filter_map(|id| ids.new_ids[id.index()]).collect();
    (Program { terms, globals, stores, subclasses, stars, ..*whole }, ids.origins)
}
