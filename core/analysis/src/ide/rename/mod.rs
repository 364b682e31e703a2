//! Renames a thing in every file, or refuses if the program could then behave differently.
//!
//! The uses to rename are all those that share a definition, directly or through one another. Each kind of
//! name then has its own ways to go wrong, one file each. When in doubt, the answer is no.

mod globals;
mod members;
mod parameters;
mod reflection;
mod scopes;

use std::rc::Rc;

use ferrule_compiler::scope::{ScopeId, ScopeKind};
use ferrule_syntax::{Symbol, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::Location;
use super::cursor::is_identifier;
use super::mention::Mention;
use super::search::{Key, Search, Use};
use super::words::word_at;
use crate::code::Code;
use crate::types::{Source, Types};

/// Why not, in words that can follow "Cannot rename: ".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

type Verdict = Result<(), Refusal>;

struct Renaming<'a, 'db, 'files> {
    search: &'a Search<'db, 'files>,
    old: &'db str,
    new: &'a str,
    /// The uses that get the new name, file by file, and all that they mean.
    renamed: Vec<Use<'db>>,
    keys: FxHashSet<Key>,
    /// The other uses of the old name.
    others: Vec<Use<'db>>,
}

/// The name at the cursor, unless no new name would do.
pub fn prepare(code: Code<'_>, offset: TextSize) -> Result<TextRange, Refusal> {
    Ok(origin(&Rc::new(Types::new(code)), offset)?.mention.range)
}

/// The places to write the new name in, file by file.
pub fn rename(search: &Search<'_, '_>, offset: TextSize, new: &str) -> Result<Vec<Location>, Refusal> {
    let origin = origin(&search.asker, offset)?;
    if new == origin.name() {
        return Ok(Vec::new());
    }
    check_new_name(new)?;
    let renaming = Renaming::gather(search, &origin, new);
    renaming.check()?;
    Ok(renaming
        .renamed
        .iter()
        .map(|it| Location { source: it.types.source(), range: it.mention.range })
        .collect())
}

fn origin<'db>(types: &Rc<Types<'db>>, offset: TextSize) -> Result<Use<'db>, Refusal> {
    let code = &types.code;
    if word_at(code, offset).is_some() {
        return Err(Refusal("this word belongs to the assembler".into()));
    }
    let origin =
        Use::of(types, Mention::at(code, offset).ok_or_else(|| Refusal("there is no name here".into()))?);
    let name = origin.name();
    if is_special(name) {
        return Err(Refusal(format!("`{name}` has a meaning of its own in Python")));
    }
    if !origin.is_resolved {
        return Err(Refusal(format!("the definition of `{name}` is not known")));
    }
    check_ownership(code, name, &origin.keys)?;
    Ok(origin)
}

fn is_special(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__") || ["const", "super", "micropython"].contains(&name)
}

fn check_new_name(new: &str) -> Verdict {
    if !is_identifier(new) {
        return Err(Refusal(format!("`{new}` cannot be a name")));
    }
    if is_special(new) { Err(Refusal(format!("`{new}` has a meaning of its own in Python"))) } else { Ok(()) }
}

/// Whether all that the name means is the project's to change.
fn check_ownership(code: &Code<'_>, name: &str, keys: &FxHashSet<Key>) -> Verdict {
    let is_stub = |key: &Key| {
        let Some(Source::File(file)) = key.source() else { return false };
        file.path(code.db).as_ref().is_some_and(|path| path.extension().is_some_and(|it| it == "pyi"))
    };
    let reason = if keys.iter().any(|it| matches!(it.source(), Some(Source::Firmware(_)))) {
        "belongs to the firmware"
    } else if keys.iter().any(|it| matches!(it, Key::Module(_))) {
        "is a module, and has the name of its file"
    } else if keys.iter().any(|it| matches!(it, Key::Unresolved(_))) {
        "comes from a module whose source is not in the project"
    } else if keys.iter().any(is_stub) {
        "is declared in a `.pyi` file, apart from its code"
    } else {
        return Ok(());
    };
    Err(Refusal(format!("`{name}` {reason}")))
}

/// Refuses because of one place, which the reason can go on from: "line 3 of main.py …".
fn refuse_at(code: &Code<'_>, range: TextRange, reason: &str) -> Verdict {
    let line = ferrule_syntax::LineIndex::new(code.source).line(range.start()) + 1;
    Err(Refusal(format!("line {line} of {} {reason}", code.file_name().unwrap_or("this file"))))
}

/// Refuses if there is any such use.
fn refuse_any<'a, 'db: 'a>(uses: impl IntoIterator<Item = &'a Use<'db>>, reason: &str) -> Verdict {
    uses.into_iter().next().map_or(Ok(()), |it| refuse_at(it.code(), it.mention.range, reason))
}

impl<'a, 'db, 'files> Renaming<'a, 'db, 'files> {
    fn gather(search: &'a Search<'db, 'files>, origin: &Use<'db>, new: &'a str) -> Self {
        let (namesakes, mut keys) = (search.namesakes(origin), (*origin.keys).clone());
        let mut apart: Vec<_> = namesakes.iter().map(|it| &it.keys).collect();
        apart.sort_by_key(|it| Rc::as_ptr(it));
        apart.dedup_by_key(|it| Rc::as_ptr(it));
        loop {
            let joined: Vec<_> = apart.extract_if(.., |it| !it.is_disjoint(&keys)).collect();
            if joined.is_empty() {
                break;
            }
            keys.extend(joined.iter().flat_map(|it| it.iter()));
        }
        let (renamed, others) = namesakes.into_iter().partition(|it| !it.keys.is_disjoint(&keys));
        Self { search, old: origin.name(), new, renamed, keys, others }
    }

    fn check(&self) -> Verdict {
        check_ownership(&self.search.asker.code, self.old, &self.keys)?;
        self.check_coverage()?;
        for same_file in self.renamed.chunk_by(|a, b| a.code().module == b.code().module) {
            scopes::check(self, same_file)?;
        }
        let variables = self.variables();
        let is_global = |(_, owner): &(_, ScopeId)| *owner == ScopeId::MODULE;
        for (types, owner) in &variables {
            match types.code.scopes[*owner].kind {
                ScopeKind::Module(_) => globals::check(self, types)?,
                ScopeKind::Function(_) | ScopeKind::Lambda { .. } => parameters::check(self, types, *owner)?,
                ScopeKind::Class(_) | ScopeKind::Comprehension(_) => {}
            }
        }
        members::check(self, variables.iter().any(is_global))
    }

    /// Each scope that has a variable among the renamed.
    fn variables(&self) -> Vec<(Rc<Types<'db>>, ScopeId)> {
        let mut seen = FxHashSet::default();
        let all =
            self.renamed.iter().filter_map(|it| Some((it.types.clone(), it.mention.occurrence()?.owner)));
        all.filter(|(types, owner)| seen.insert((types.source(), *owner))).collect()
    }

    /// Whether the uses that were found can be all there are.
    fn check_coverage(&self) -> Verdict {
        let searched: FxHashSet<_> = self.renamed.iter().map(|it| it.types.source()).collect();
        if self.keys.iter().filter_map(|key| key.source()).any(|source| !searched.contains(&source)) {
            return Err(Refusal(format!(
                "`{}` is also defined in a file that is ignored or outside the project",
                self.old
            )));
        }
        let is_local = self.renamed.iter().all(Use::is_local);
        for types in if is_local { vec![self.search.asker.clone()] } else { self.search.files_with(self.old) }
        {
            let (code, tree) = (&types.code, types.code.tree);
            let is_edited = searched.contains(&types.source());
            let hides_name = |&line: &TextRange| {
                super::search::has_word(&code.source[std::ops::Range::from(line)], self.old)
            };
            if let Some(error) =
                tree.errors.first().filter(|_| is_edited || tree.broken_lines.iter().any(hides_name))
            {
                return refuse_at(code, error.range, "has a syntax error, which may hide a use");
            }
        }
        Ok(())
    }

    fn new_symbol(&self, code: &Code<'_>) -> Option<Symbol> {
        code.tree.symbols.find(self.new)
    }

    fn collision(&self) -> String {
        format!("already uses the name `{}`", self.new)
    }
}
