//! When a statement typed at the prompt goes on, and how far its next line is indented.
//!
//! The board decides both without its lexer. It does not know comments, so `# (` asks for more.

use super::complete::is_name_byte;
use super::line::INDENT;

const BLOCK_KEYWORDS: [&[u8]; 8] = [b"if", b"while", b"for", b"try", b"with", b"def", b"class", b"async"];
const OPENERS: &[u8; 3] = b"([{";
const CLOSERS: &[u8; 3] = b")]}";
/// The long ones first.
const QUOTES: [&[u8]; 4] = [b"'''", b"\"\"\"", b"'", b"\""];

#[derive(Default)]
pub(super) struct Statement {
    text: Vec<u8>,
    /// For each kind of bracket, how many more were opened than closed.
    depths: [isize; 3],
    /// What opened the string that the text ends in.
    quote: Option<&'static [u8]>,
}

impl Statement {
    pub(super) fn text(&self) -> &[u8] {
        &self.text
    }

    pub(super) fn add(&mut self, line: &[u8]) {
        if !self.text.is_empty() {
            self.text.push(b'\n');
        }
        self.text.extend_from_slice(line);
        let mut rest = line;
        while !rest.is_empty() {
            rest = &rest[self.scan(rest)..];
        }
    }

    /// Takes note of what `rest` starts with, and gives its length.
    fn scan(&mut self, rest: &[u8]) -> usize {
        match (self.quote, rest) {
            (Some(_), [b'\\', b'\\' | b'\'' | b'"', ..]) => 2,
            (Some(quote), _) if rest.starts_with(quote) => {
                self.quote = None;
                quote.len()
            }
            (Some(_), _) => 1,
            (None, _) => {
                for (kind, depth) in self.depths.iter_mut().enumerate() {
                    *depth += isize::from(rest[0] == OPENERS[kind]) - isize::from(rest[0] == CLOSERS[kind]);
                }
                self.quote = QUOTES.into_iter().find(|quote| rest.starts_with(quote));
                self.quote.map_or(1, <[u8]>::len)
            }
        }
    }

    pub(super) fn is_unfinished(&self) -> bool {
        let first_word = self.text.split(|&byte| !is_name_byte(byte)).next().unwrap_or_default();
        let is_block = self.text.starts_with(b"@") || BLOCK_KEYWORDS.contains(&first_word);
        let is_open = match self.quote {
            Some(quote) => quote.len() > 1,
            None => self.depths.iter().any(|&depth| depth > 0),
        };
        is_open || self.text.ends_with(b"\\") || is_block && !self.text.ends_with(b"\n")
    }

    /// In levels. It is none after two blank lines, so that a third press of Enter ends a block.
    pub(super) fn next_indent(&self) -> usize {
        let spaces = |line: &[u8]| line.iter().take_while(|&&byte| byte == b' ').count();
        let mut lines = self.text.rsplit(|&byte| byte == b'\n');
        let last = lines.next().unwrap_or_default();
        if spaces(last) == last.len() && lines.next().is_some_and(|line| spaces(line) == line.len()) {
            return 0;
        }
        spaces(last) / INDENT.len() + usize::from(last.ends_with(b":"))
    }
}
