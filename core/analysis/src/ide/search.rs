//! Finds the uses of a name in a whole project. Only files whose text has the name are parsed, or even kept.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ferrule_compiler::scope::ScopeId;
use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::cursor::is_word_byte;
use super::mention::{Meanings, Mention, MentionKind};
use crate::code::Code;
use crate::db::File;
use crate::source::read_source;
use crate::types::{BindingKind, Definition, Source, Types};

/// Tells apart the things that have one name, whichever file they are seen from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Variable(Source, ScopeId),
    /// An assignment such as `self.name = …`.
    Attribute(Source, TextRange),
    Module(Option<Source>),
    /// An import that leads nowhere.
    Unresolved(Source),
}

impl Key {
    pub fn source(self) -> Option<Source> {
        match self {
            Self::Variable(source, _) | Self::Attribute(source, _) | Self::Unresolved(source) => Some(source),
            Self::Module(source) => source,
        }
    }
}

/// What definitions are, and all that they import under the same name.
pub fn keys<'db>(types: &Types<'db>, mut pending: Vec<Definition<'db>>) -> FxHashSet<Key> {
    let (mut keys, mut followed) = (FxHashSet::default(), FxHashSet::default());
    while let Some(definition) = pending.pop() {
        let place = types.place(&definition);
        let (Definition::Binding(_), Some(place)) = (&definition, place) else {
            keys.insert(Key::Module(place.map(|it| it.source)));
            continue;
        };
        keys.insert(match definition.kind() {
            BindingKind::Attribute => Key::Attribute(place.source, place.name),
            _ => Key::Variable(place.source, place.owner),
        });
        if definition.kind() == BindingKind::Import && followed.insert(place) && !is_alias(types, place) {
            let imported = types.imported_by(&definition);
            keys.extend(imported.is_empty().then_some(Key::Unresolved(place.source)));
            pending.extend(imported);
        }
    }
    keys
}

fn is_alias(types: &Types<'_>, import: crate::types::Place) -> bool {
    let Source::File(file) = import.source else { return false };
    let code = types.code.sibling(file);
    let mut before = code.tokens_before(import.name.start());
    before.next().is_some_and(|it| it.kind == ferrule_syntax::TokenKind::As)
}

/// A mention, with what it means.
#[derive(Clone)]
pub struct Use<'db> {
    pub types: Rc<Types<'db>>,
    pub mention: Mention<'db>,
    pub keys: Rc<FxHashSet<Key>>,
    /// False if no definition of it is known.
    pub is_resolved: bool,
}

impl<'db> Use<'db> {
    pub fn of(types: &Rc<Types<'db>>, mention: Mention<'db>) -> Self {
        let mut definitions = mention.definitions(types);
        let is_resolved = !definitions.is_empty();
        let owner = mention.occurrence().map(|it| it.owner);
        if owner == Some(ScopeId::MODULE) {
            // A star import and an assignment fill the same variable.
            definitions.extend(types.star_imported(types.code.tree.text(mention.name)));
        }
        let mut keys = keys(types, definitions);
        keys.extend(owner.map(|owner| Key::Variable(types.source(), owner)));
        Self { types: types.clone(), mention, keys: Rc::new(keys), is_resolved }
    }

    /// In the order of the text.
    pub fn all(types: &Rc<Types<'db>>, name: &str) -> Vec<Self> {
        let mut meanings = Meanings::default();
        let resolve = |mention| Self { mention, ..meanings.of(types, &mention, || Self::of(types, mention)) };
        Mention::named(&types.code, name).into_iter().map(resolve).collect()
    }

    pub fn code(&self) -> &Code<'db> {
        &self.types.code
    }

    pub fn name(&self) -> &'db str {
        self.types.code.tree.text(self.mention.name)
    }

    pub fn is_write(&self) -> bool {
        self.mention.is_binding()
            || self.keys.contains(&Key::Attribute(self.types.source(), self.mention.range))
    }

    /// The `c` of `from a import b as c`, if this is the `b`.
    fn alias(&self) -> Option<Self> {
        let after = TextRange::new(self.mention.range.end(), u32::MAX.into());
        match (self.mention.kind, self.code().tree.tokens_in(after)) {
            (MentionKind::Imported, [word, alias, ..]) if word.kind == ferrule_syntax::TokenKind::As => {
                Some(Self::of(&self.types, Mention::at(self.code(), alias.range.end())?))
            }
            _ => None,
        }
    }

    /// Whether no other file can name it: a function's variable that is not a parameter.
    pub fn is_local(&self) -> bool {
        let scopes = self.code().scopes;
        self.mention.occurrence().is_some_and(|it| {
            scopes[it.owner].kind.has_locals()
                && scopes.name(it.owner, it.name).is_some_and(|it| it.param.is_none())
        })
    }
}

pub struct Search<'db, 'files> {
    pub asker: Rc<Types<'db>>,
    unseen: RefCell<&'files mut dyn Iterator<Item = PathBuf>>,
    seen: RefCell<Vec<PathBuf>>,
    loaded: RefCell<FxHashMap<File, Rc<Types<'db>>>>,
}

impl<'db, 'files> Search<'db, 'files> {
    pub fn new(code: Code<'db>, files: &'files mut dyn Iterator<Item = PathBuf>) -> Self {
        let asker = Rc::new(Types::new(code));
        let loaded = RefCell::new(FxHashMap::from_iter([(code.module.file, asker.clone())]));
        Self { asker, unseen: RefCell::new(files), seen: RefCell::default(), loaded }
    }

    pub fn load(&self, file: File) -> Rc<Types<'db>> {
        let new = || Rc::new(Types::new(self.asker.code.sibling(file)));
        self.loaded.borrow_mut().entry(file).or_insert_with(new).clone()
    }

    /// The uses of the name that `origin` has, whatever they mean, file by file.
    pub fn namesakes(&self, origin: &Use<'db>) -> Vec<Use<'db>> {
        if origin.is_local() {
            return Use::all(&origin.types, origin.name());
        }
        self.include(origin.keys.iter().filter_map(|key| key.source()));
        self.uses(origin.name())
    }

    /// Adds the uses of each name that `import … as` gives to one of these, and so on. They stay file by file.
    pub fn with_aliases(&self, mut uses: Vec<Use<'db>>) -> Vec<Use<'db>> {
        let place = |it: &Use<'db>| (it.types.source(), it.mention.range);
        let (mut known, mut followed) = (FxHashSet::from_iter(uses.iter().map(place)), 0);
        while followed < uses.len() {
            // Many files choose the same alias, and each name costs a search.
            let mut wanted: BTreeMap<_, FxHashSet<Key>> = BTreeMap::new();
            for alias in uses[followed..].iter().filter_map(Use::alias) {
                wanted.entry(alias.name()).or_default().extend(alias.keys.iter());
            }
            followed = uses.len();
            for (name, keys) in wanted {
                uses.extend(
                    self.uses(name)
                        .into_iter()
                        .filter(|it| !it.keys.is_disjoint(&keys) && known.insert(place(it))),
                );
            }
        }
        let (db, asker) = (self.asker.code.db, self.asker.source());
        uses.sort_by_key(|it| {
            (it.types.source() != asker, it.code().module.file.path(db), it.mention.range.start())
        });
        uses
    }

    /// Makes these a part of the project, though the search of the disk may skip them.
    pub fn include(&self, sources: impl Iterator<Item = Source>) {
        for source in sources {
            if let Source::File(file) = source {
                self.seen.borrow_mut().extend(file.path(self.asker.code.db).clone());
            }
        }
    }

    pub fn uses(&self, name: &str) -> Vec<Use<'db>> {
        self.files_with(name).iter().flat_map(|types| Use::all(types, name)).collect()
    }

    /// The asker, and then by path the files whose text has the word.
    pub fn files_with(&self, word: &str) -> Vec<Rc<Types<'db>>> {
        let Code { db, module, .. } = self.asker.code;
        let mut found = BTreeMap::new();
        let mut look_at = |path: &Path| {
            db.unwind_if_revision_cancelled();
            let is_there = match db.known_file(path) {
                Some(file) => file != module.file && has_word(file.source(db), word),
                None => read_source(path).is_ok_and(|source| has_word(&source, word)),
            };
            if is_there {
                found.insert(path.to_owned(), self.load(db.file_at(path)));
            }
        };
        let mut seen = self.seen.borrow_mut();
        seen.iter().for_each(|path| look_at(path));
        seen.extend((&mut *self.unseen.borrow_mut()).inspect(|path| look_at(path)));
        [self.asker.clone()].into_iter().chain(found.into_values()).collect()
    }
}

pub fn has_word(source: &[u8], word: &str) -> bool {
    let is_edge = |at: Option<usize>| at.and_then(|at| source.get(at)).is_none_or(|&it| !is_word_byte(it));
    memchr::memmem::find_iter(source, word)
        .any(|at| is_edge(at.checked_sub(1)) && is_edge(Some(at + word.len())))
}
