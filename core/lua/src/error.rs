//! Why source does not compile.

use text_size::TextRange;

use crate::chunk::display_name;

/// The error at which luac stops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// luac's line. Zero for the few errors that it reports with no place.
    pub line: u32,
    /// luac's text after the line, as `'=' expected near 'x'`.
    pub text: Vec<u8>,
    /// Our own place and words for it.
    pub range: TextRange,
    pub explanation: String,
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
