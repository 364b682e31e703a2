//! The analysis, tested through source text.

mod any_text;
mod definition;
mod diagnostics;
mod fixture;
mod hover;
mod symbols;
