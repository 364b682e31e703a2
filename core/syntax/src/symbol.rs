//! Each distinct name, string and number of a file, stored once.

use std::hash::Hasher;
use std::sync::LazyLock;

use rustc_hash::FxHasher;
use text_size::TextSize;

use crate::TokenKind;

/// Text in one file's `Symbols`. Apart from the constants, it means nothing in another file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub(crate) u32);

macro_rules! known_symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }

        const KNOWN: &[&str] = &[$($text),*];

        impl Symbol {
            $(pub const $name: Self = Self(TokenKind::KEYWORDS.len() as u32 + Known::$name as u32);)*
        }
    };
}

known_symbols! {
    EMPTY "" STAR "*" MODULE "<module>" LAMBDA "<lambda>" LISTCOMP "<listcomp>" DICTCOMP "<dictcomp>"
    SETCOMP "<setcomp>" GENEXPR "<genexpr>" CONST "const" FORMAT "format" MICROPYTHON "micropython"
    RANGE "range" SUPER "super" ORDERED_DICT "OrderedDict" ASSERTION_ERROR "AssertionError"
    BASE_EXCEPTION "BaseException" STOP_ASYNC_ITERATION "StopAsyncIteration" AENTER "__aenter__"
    AEXIT "__aexit__" AITER "__aiter__" ANEXT "__anext__" CLASS "__class__" MODULE_NAME "__module__"
    NAME "__name__" QUALNAME "__qualname__" REPL_PRINT "__repl_print__" TEMPLATE "__template__"
}

impl Symbol {
    /// Below `Symbols::count`, for tables with an entry per symbol.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn keyword(self) -> Option<TokenKind> {
        TokenKind::KEYWORDS.get(self.index()).map(|&(kind, _)| kind)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbols {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// An open hash table of indexes into `entries`, at most half full.
    slots: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry {
    start: u32,
    end: u32,
    hash: u32,
    first_as_name: u32,
}

const NONE: u32 = u32::MAX;

fn hash(text: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(text);
    hasher.finish() as u32
}

impl Symbols {
    pub(crate) fn new() -> Self {
        static SEEDED: LazyLock<Symbols> = LazyLock::new(|| {
            Symbols::starting_with(TokenKind::KEYWORDS.iter().map(|(_, text)| text).chain(KNOWN).copied())
        });
        SEEDED.clone()
    }

    /// For any language: the words get the first indexes, and the constants of `Symbol` mean nothing.
    pub fn starting_with<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut symbols = Symbols { bytes: Vec::new(), entries: Vec::new(), slots: vec![NONE; 1024] };
        words.for_each(|word| _ = symbols.intern(word.as_bytes()));
        symbols
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        let entry = &self.entries[symbol.index()];
        &self.bytes[entry.start as usize..entry.end as usize]
    }

    /// The text, or a replacement character if it is not UTF-8.
    pub fn text(&self, symbol: Symbol) -> &str {
        str::from_utf8(self.bytes(symbol)).unwrap_or("\u{fffd}")
    }

    pub fn find(&self, text: impl AsRef<[u8]>) -> Option<Symbol> {
        self.probe(text.as_ref(), hash(text.as_ref())).ok()
    }

    /// Whether the text is written as a name somewhere before `offset`.
    pub fn is_name_before(&self, symbol: Symbol, offset: TextSize) -> bool {
        self.entries[symbol.index()].first_as_name < offset.into()
    }

    /// The symbol, or else the free slot for it.
    #[inline]
    fn probe(&self, text: &[u8], hash: u32) -> Result<Symbol, usize> {
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        while self.slots[slot] != NONE {
            let symbol = Symbol(self.slots[slot]);
            if self.entries[symbol.index()].hash == hash && self.bytes(symbol) == text {
                return Ok(symbol);
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }

    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        let hash = hash(text);
        self.probe(text, hash).unwrap_or_else(|slot| {
            let symbol = Symbol(self.entries.len() as u32);
            let start = self.bytes.len() as u32;
            self.bytes.extend_from_slice(text);
            self.entries.push(Entry { start, end: self.bytes.len() as u32, hash, first_as_name: NONE });
            self.slots[slot] = symbol.0;
            if self.entries.len() * 2 > self.slots.len() {
                self.grow();
            }
            symbol
        })
    }

    pub(crate) fn intern_name(&mut self, text: &[u8], offset: usize) -> Symbol {
        let symbol = self.intern(text);
        let first = &mut self.entries[symbol.index()].first_as_name;
        *first = (*first).min(offset as u32);
        symbol
    }

    fn grow(&mut self) {
        self.slots = vec![NONE; self.slots.len() * 4];
        for symbol in (0..self.entries.len() as u32).map(Symbol) {
            if let Err(slot) = self.probe(self.bytes(symbol), self.entries[symbol.index()].hash) {
                self.slots[slot] = symbol.0;
            }
        }
    }
}
