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
pub use self::folding::{Fold, FoldKind};
pub use self::hints::{Hint, HintKind};
pub use self::hover::{Description, Hover};
pub use self::references::Reference;
pub use self::rename::Refusal;
use self::search::Search;
pub use self::signature::{CallForm, SignatureHelp};
pub use self::sizes::FunctionSize;
pub use self::symbols::{Symbol, SymbolKind};
use crate::code::Code;
use crate::{Cancelled, Module, Snapshot};

type Answer<T> = Result<T, Cancelled>;

impl Snapshot {
    pub fn completions(&self, module: Module, offset: TextSize, exports: Exports<'_>) -> Answer<Completions> {
        self.about(module, |code| completion::completions(code, offset, exports))
    }

    /// The docs of an item of the list at `offset`. `from` is the module of its [`AutoImport`].
    pub fn describe_completion(
        &self,
        module: Module,
        offset: TextSize,
        label: &str,
        from: Option<&str>,
    ) -> Answer<Option<Description>> {
        self.about(module, |code| completion::describe_completion(code, offset, label, from))
    }

    pub fn hover(&self, module: Module, offset: TextSize) -> Answer<Option<Hover>> {
        self.about(module, |code| hover::hover(code, offset))
    }

    pub fn signature_help(&self, module: Module, offset: TextSize) -> Answer<Option<SignatureHelp>> {
        self.about(module, |code| signature::signature_help(code, offset))
    }

    pub fn definition(&self, module: Module, offset: TextSize) -> Answer<Option<Location>> {
        self.about(module, |code| definition::definition(code, offset))
    }

    pub fn references(
        &self,
        module: Module,
        offset: TextSize,
        files: impl Iterator<Item = PathBuf>,
    ) -> Answer<Vec<Reference>> {
        self.search(module, files, |search| references::references(search, offset))
    }

    pub fn highlights(&self, module: Module, offset: TextSize) -> Answer<Vec<Reference>> {
        self.about(module, |code| references::highlights(code, offset))
    }

    pub fn prepare_rename(&self, module: Module, offset: TextSize) -> Answer<Result<TextRange, Refusal>> {
        self.about(module, |code| rename::prepare(code, offset))
    }

    pub fn rename(
        &self,
        module: Module,
        offset: TextSize,
        name: &str,
        files: impl Iterator<Item = PathBuf>,
    ) -> Answer<Result<Vec<Location>, Refusal>> {
        self.search(module, files, |search| rename::rename(search, offset, name))
    }

    pub fn symbols(&self, module: Module) -> Answer<Vec<Symbol>> {
        self.about(module, symbols::symbols)
    }

    pub fn callable(&self, module: Module, offset: TextSize) -> Answer<Option<Callable>> {
        self.about(module, |code| calls::callable(code, offset))
    }

    pub fn callers(
        &self,
        module: Module,
        offset: TextSize,
        files: impl Iterator<Item = PathBuf>,
    ) -> Answer<Vec<Calls>> {
        self.search(module, files, |search| calls::callers(search, offset))
    }

    /// With no offset, those of the module's own code.
    pub fn callees(&self, module: Module, offset: Option<TextSize>) -> Answer<Vec<Calls>> {
        self.about(module, |code| calls::callees(code, offset))
    }

    pub fn colours(&self, module: Module, within: TextRange) -> Answer<Vec<Colour>> {
        self.about(module, |code| colours::colours(code, within))
    }

    pub fn hints(&self, module: Module, within: TextRange) -> Answer<Vec<Hint>> {
        self.about(module, |code| hints::hints(code, within))
    }

    pub fn folds(&self, module: Module) -> Answer<Vec<Fold>> {
        self.about(module, folding::folds)
    }

    pub fn selections(&self, module: Module, offset: TextSize) -> Answer<Vec<TextRange>> {
        self.about(module, |code| selection::selections(code, offset))
    }

    pub fn function_sizes(&self, module: Module) -> Answer<Vec<FunctionSize>> {
        self.about(module, sizes::function_sizes)
    }

    fn about<T>(&self, module: Module, query: impl FnOnce(Code<'_>) -> T) -> Answer<T> {
        self.ask(|db| query(Code::of(db, module)))
    }

    fn search<T>(
        &self,
        module: Module,
        mut files: impl Iterator<Item = PathBuf>,
        query: impl FnOnce(&Search<'_, '_>) -> T,
    ) -> Answer<T> {
        self.about(module, |code| query(&Search::new(code, &mut files)))
    }
}
