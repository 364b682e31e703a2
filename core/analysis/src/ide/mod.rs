//! What an editor asks for, besides diagnostics. Each feature is one file, and one method of [`Snapshot`].
//!
//! A method that takes `files` searches those too. They are taken one by one, and only if they can matter.

mod calls;
mod colours;
mod completion;
mod constant;
mod cursor;
mod definition;
mod folding;
mod hints;
mod hover;
mod mention;
mod pins;
mod references;
mod rename;
mod search;
mod selection;
mod signature;
mod sizes;
mod symbols;
mod words;

use std::path::PathBuf;

use text_size::{TextRange, TextSize};

pub use self::calls::{Callable, Calls};
pub use self::colours::{Colour, NameRole};
pub use self::completion::{AutoImport, Completion, CompletionKind, Completions, Export, Exports};
pub use self::definition::Location;
pub(crate) use self::folding::Folds;
pub use self::folding::{Fold, FoldKind};
pub use self::hints::{Hint, HintKind};
pub use self::hover::{Description, Hover};
pub use self::references::Reference;
pub use self::rename::Refusal;
use self::search::Search;
pub(crate) use self::search::has_word;
pub(crate) use self::selection::nested_ranges;
pub use self::signature::{CallForm, SignatureHelp};
pub use self::sizes::FunctionSize;
pub use self::symbols::{Symbol, SymbolKind};
use crate::code::Code;
use crate::lua::{Script, ide as lua};
use crate::{Cancelled, Language, Module, Snapshot};

type Answer<T> = Result<T, Cancelled>;

impl Snapshot {
    pub fn completions(&self, module: Module, offset: TextSize, exports: Exports<'_>) -> Answer<Completions> {
        self.about(
            module,
            |code| completion::completions(code, offset, exports),
            |it| lua::completions(it, offset),
        )
    }

    /// The docs of an item of the list at `offset`. `from` is the module of its [`AutoImport`].
    pub fn describe_completion(
        &self,
        module: Module,
        offset: TextSize,
        label: &str,
        from: Option<&str>,
    ) -> Answer<Option<Description>> {
        self.about(
            module,
            |code| completion::describe_completion(code, offset, label, from),
            |it| lua::describe_completion(it, offset, label),
        )
    }

    pub fn hover(&self, module: Module, offset: TextSize) -> Answer<Option<Hover>> {
        self.about(module, |code| hover::hover(code, offset), |it| lua::hover(it, offset))
    }

    pub fn signature_help(&self, module: Module, offset: TextSize) -> Answer<Option<SignatureHelp>> {
        self.about(
            module,
            |code| signature::signature_help(code, offset),
            |it| lua::signature_help(it, offset),
        )
    }

    pub fn definition(&self, module: Module, offset: TextSize) -> Answer<Option<Location>> {
        self.about(module, |code| definition::definition(code, offset), |it| lua::definition(it, offset))
    }

    pub fn references(
        &self,
        module: Module,
        offset: TextSize,
        files: impl Iterator<Item = PathBuf>,
    ) -> Answer<Vec<Reference>> {
        self.search(
            module,
            files,
            |search| references::references(search, offset),
            |it, files| lua::references(it, offset, files),
        )
    }

    pub fn highlights(&self, module: Module, offset: TextSize) -> Answer<Vec<Reference>> {
        self.about(
            module,
            |code| references::highlights(code, offset),
            |it| lua::references(it, offset, std::iter::empty()),
        )
    }

    pub fn prepare_rename(&self, module: Module, offset: TextSize) -> Answer<Result<TextRange, Refusal>> {
        self.about(module, |code| rename::prepare(code, offset), |it| lua::prepare_rename(it, offset))
    }

    pub fn rename(
        &self,
        module: Module,
        offset: TextSize,
        name: &str,
        files: impl Iterator<Item = PathBuf>,
    ) -> Answer<Result<Vec<Location>, Refusal>> {
        self.search(
            module,
            files,
            |search| rename::rename(search, offset, name),
            |it, files| lua::rename(it, offset, name, files),
        )
    }

    pub fn symbols(&self, module: Module) -> Answer<Vec<Symbol>> {
        self.about(module, symbols::symbols, lua::symbols)
    }

    pub fn callable(&self, module: Module, offset: TextSize) -> Answer<Option<Callable>> {
        self.about_python(module, |code| calls::callable(code, offset))
    }

    pub fn callers(
        &self,
        module: Module,
        offset: TextSize,
        files: impl Iterator<Item = PathBuf>,
    ) -> Answer<Vec<Calls>> {
        self.search(module, files, |search| calls::callers(search, offset), |_, _| Vec::new())
    }

    /// With no offset, those of the module's own code.
    pub fn callees(&self, module: Module, offset: Option<TextSize>) -> Answer<Vec<Calls>> {
        self.about_python(module, |code| calls::callees(code, offset))
    }

    pub fn colours(&self, module: Module, within: TextRange) -> Answer<Vec<Colour>> {
        self.about(module, |code| colours::colours(code, within), |it| lua::colours(it, within))
    }

    pub fn hints(&self, module: Module, within: TextRange) -> Answer<Vec<Hint>> {
        self.about_python(module, |code| hints::hints(code, within))
    }

    pub fn folds(&self, module: Module) -> Answer<Vec<Fold>> {
        self.about(module, folding::folds, lua::folds)
    }

    pub fn selections(&self, module: Module, offset: TextSize) -> Answer<Vec<TextRange>> {
        self.about(module, |code| selection::selections(code, offset), |it| lua::selections(it, offset))
    }

    pub fn function_sizes(&self, module: Module) -> Answer<Vec<FunctionSize>> {
        self.about_python(module, sizes::function_sizes)
    }

    fn about<T>(
        &self,
        module: Module,
        python: impl FnOnce(Code<'_>) -> T,
        lua: impl FnOnce(Script<'_>) -> T,
    ) -> Answer<T> {
        self.ask(|db| match module.file.language(db) {
            Language::Python => python(Code::of(db, module)),
            Language::Lua => lua(Script::of(db, module)),
        })
    }

    /// A feature that Lua does not have.
    fn about_python<T: Default>(&self, module: Module, query: impl FnOnce(Code<'_>) -> T) -> Answer<T> {
        self.about(module, query, |_| T::default())
    }

    /// Each language searches only its own files.
    fn search<T>(
        &self,
        module: Module,
        files: impl Iterator<Item = PathBuf>,
        python: impl FnOnce(&Search<'_, '_>) -> T,
        lua: impl FnOnce(Script<'_>, &mut dyn Iterator<Item = PathBuf>) -> T,
    ) -> Answer<T> {
        self.ask(|db| {
            let language = module.file.language(db);
            let mut files = files.filter(|path| Language::of(path) == language);
            match language {
                Language::Python => python(&Search::new(Code::of(db, module), &mut files)),
                Language::Lua => lua(Script::of(db, module), &mut files),
            }
        })
    }
}
