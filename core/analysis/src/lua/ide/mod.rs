//! The editor's features for Lua. They give the same plain data as Python's.

mod completion;
mod hover;
mod mention;
mod navigation;
mod rename;
mod signature;
mod structure;
mod symbols;

pub use self::completion::{completions, describe_completion};
pub use self::hover::{colours, hover};
pub use self::navigation::{API_FILE, definition, references};
pub use self::rename::{prepare_rename, rename};
pub use self::signature::signature_help;
pub use self::structure::{folds, selections};
pub use self::symbols::symbols;
