//! Why source does not compile.

use text_size::TextRange;

use crate::chunk::display_name;
use crate::token::TokenId;

/// An error in luac's words and in ours. Only a source's first is one that luac would reach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// luac's line. Zero for the few errors that it reports with no place.
    pub line: u32,
    /// luac's text after the line, as `'=' expected near 'x'`.
    pub text: Vec<u8>,
    /// Our own place and words for it.
    pub range: TextRange,
    pub explanation: String,
    /// The text to put in place of `range`, where that is plain.
    pub replacement: Option<String>,
    pub stage: Stage,
    /// luac's current token.
    pub found_at: TokenId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Lexer,
    /// Well-formed text that cannot be compiled.
    Compile,
    Grammar,
    /// A limit of ours that luac does not have.
    Size,
}

impl Error {
    /// The whole message, as `loadstring` gives it.
    pub fn message(&self, chunk_name: &[u8]) -> Vec<u8> {
        if self.line == 0 {
            return self.text.clone();
        }
        [&display_name(chunk_name, 80), format!(":{}: ", self.line).as_bytes(), &self.text].concat()
    }
}

pub(crate) fn near(text: &[u8]) -> Vec<u8> {
    [b" near '", crate::before_nul(text), b"'"].concat()
}

/// luac's text for a function that is past a limit.
pub(crate) fn past_limit(line_defined: u32, limit: u32, what: &str) -> String {
    match line_defined {
        0 => format!("main function has more than {limit} {what}"),
        line => format!("function at line {line} has more than {limit} {what}"),
    }
}
