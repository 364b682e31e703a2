//! The analysis, tested through source text.

mod any_text;
mod checks;
mod completion;
mod definition;
mod fixture;
mod hover;
mod lua;
mod references;
mod rename;
mod signature;
mod structure;
mod symbols;
