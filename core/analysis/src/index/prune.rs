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

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use crate::code::Code;
    use crate::db::{Database, Db, File, Module, Project};
    use crate::types::Types;

    static RUNS: AtomicUsize = AtomicUsize::new(0);

    #[salsa::tracked]
    fn last_type(db: &dyn Db, file: File, project: Project) -> String {
        RUNS.fetch_add(1, Ordering::Relaxed);
        let types = Types::new(Code::of(db, Module { file, project }));
        types.display(&types.of(types.code.tree.exprs().last().unwrap().0))
    }

    #[test]
    fn an_importer_is_analysed_again_only_if_the_exports_change() {
        let (mut db, folder) = (Database::default(), tempfile::tempdir().unwrap());
        let project = db.project(folder.path(), ferrule_boards::BOARDS[0]);
        let library = db.open(Some(&folder.path().join("led.py")), Vec::new());
        let main = db.open(Some(&folder.path().join("main.py")), b"import led\nled.Led().level()".to_vec());
        let mut edit = |body: &str| {
            let text = format!("class Led:\n def level(self):\n  {body}\n def off(self): self.on = False\n");
            db.edit(library, text.into_bytes());
            (last_type(&db, main, project).clone(), RUNS.load(Ordering::Relaxed))
        };
        assert_eq!(edit("return 0.5"), ("float".to_owned(), 1));
        assert_eq!(
            edit("x = [lambda: self.y]\n  for i in x: print(i)\n  return 0.5"),
            ("float".to_owned(), 1)
        );
        assert_eq!(edit("print(\n  return 0.5").1, 2, "a syntax error makes the class's members uncertain");
        assert_eq!(edit("return b''"), ("bytes".to_owned(), 3));
    }
}
