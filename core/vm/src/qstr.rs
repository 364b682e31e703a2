//! Interned strings. `q!(name)` and `q!("any text")` are constants from the static pool, which the
//! build script makes from their uses. Strings interned during a run are stored in the heap.

use crate::heap::{HEAP_START, Heap, Span};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Qstr(pub(crate) u32);

pub(crate) const MAX_LEN: usize = 255;
/// What a `Value` has room for.
const MAX_COUNT: usize = 1 << 19;
/// Heap that the board's pool takes for each string, besides its text: address, hash and length.
const ENTRY_BYTES: usize = 7;
const CHUNK_BYTES: usize = 128;
const VACANT: u32 = u32::MAX;

/// The hash of a str or bytes, before a board cuts it to its own width.
pub(crate) const fn full_hash(mut text: &[u8]) -> u32 {
    let mut hash = 5381u32;
    while let [byte, rest @ ..] = text {
        hash = hash.wrapping_mul(33) ^ *byte as u32;
        text = rest;
    }
    hash
}

struct StaticQstr {
    text: &'static str,
    hash: u32,
}

impl StaticQstr {
    const fn new(text: &'static str) -> Self {
        Self { text, hash: full_hash(text.as_bytes()) }
    }
}

static STATIC_POOL: &[StaticQstr] = &include!(concat!(env!("OUT_DIR"), "/pool.rs"));

#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub(crate) text: Span,
    full_hash: u32,
    /// The board's hash.
    pub(crate) hash: u16,
    pub(crate) ascii: bool,
    /// Whether any instance ever had an attribute of this name, which could hide a method.
    pub(crate) names_attribute: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Pool {
    entries: Vec<Entry>,
    /// An open hash table of indexes into `entries`, at most half full.
    index: Vec<u32>,
    chunks: Vec<Value>,
    /// What is left of the last chunk.
    room: Span,
}

impl Pool {
    #[inline(always)]
    pub(crate) fn get(&self, name: Qstr) -> Entry {
        self.entries.get(name.0 as usize).copied().unwrap_or_default()
    }

    pub(crate) fn count(&self) -> u32 {
        self.entries.len() as u32
    }

    /// Notes that an instance has this attribute, and says whether that is new.
    #[inline]
    pub(crate) fn note_attribute(&mut self, name: Qstr) -> bool {
        self.entries
            .get_mut(name.0 as usize)
            .is_some_and(|entry| !std::mem::replace(&mut entry.names_attribute, true))
    }

    /// The texts that the run interned.
    pub(crate) fn in_heap(&self) -> impl Iterator<Item = Span> {
        self.entries.iter().map(|entry| entry.text).filter(|text| text.address >= HEAP_START)
    }

    pub(crate) fn heap_bytes(&self, heap: &Heap) -> usize {
        self.chunks.iter().filter_map(|chunk| heap.size_of(chunk.0)).sum()
    }

    pub(crate) fn add_roots(&self, roots: &mut Vec<Value>) {
        roots.extend(&self.chunks);
    }

    /// The places to look for a hash, in order.
    fn probe(&self, hash: u32) -> impl Iterator<Item = usize> + use<> {
        let mask = self.index.len() - 1;
        ((hash.wrapping_mul(0x9e37_79b1) >> 10) as usize..).map(move |place| place & mask)
    }

    fn push(&mut self, entry: Entry) -> Qstr {
        let mut unplaced = self.entries.len();
        self.entries.push(entry);
        if self.entries.len() * 2 > self.index.len() {
            self.index = vec![VACANT; (self.index.len() * 2).max(4096)];
            unplaced = 0;
        }
        for number in unplaced..self.entries.len() {
            if let Some(place) =
                self.probe(self.entries[number].full_hash).find(|&at| self.index[at] == VACANT)
            {
                self.index[place] = number as u32;
            }
        }
        Qstr(self.entries.len() as u32 - 1)
    }
}

impl Vm {
    pub(crate) fn load_static_qstrs(&mut self) {
        for qstr in STATIC_POOL {
            let text = self.rom_text(qstr.text.as_bytes());
            self.add_qstr(text, qstr.hash);
        }
    }

    fn add_qstr(&mut self, text: Span, full_hash: u32) -> Qstr {
        let (hash, ascii) = (self.board_hash(full_hash), self.mem.bytes(text).is_ascii());
        self.qstrs.push(Entry { text, full_hash, hash, ascii, names_attribute: false })
    }

    /// A hash cut to the board's width. It is never zero.
    #[inline]
    pub(crate) fn board_hash(&self, full_hash: u32) -> u16 {
        let mask = if self.board.string_hash_bytes == 1 { 0xff } else { 0xffff };
        (full_hash as u16 & mask).max(1)
    }

    pub(crate) fn find_qstr(&self, text: &[u8]) -> Option<Qstr> {
        self.find_hashed_qstr(text, full_hash(text))
    }

    #[inline]
    pub(crate) fn find_hashed_qstr(&self, text: &[u8], hash: u32) -> Option<Qstr> {
        let numbers = self.qstrs.probe(hash).map(|place| self.qstrs.index[place]);
        numbers.take_while(|&number| number != VACANT).map(Qstr).find(|&name| {
            let entry = self.qstrs.get(name);
            entry.full_hash == hash && self.mem.bytes(entry.text) == text
        })
    }

    pub(crate) fn intern(&mut self, text: &[u8]) -> Res<Qstr> {
        let hash = full_hash(text);
        if let Some(name) = self.find_hashed_qstr(text, hash) {
            return Ok(name);
        }
        if text.len() > MAX_LEN {
            return Err(self.error(types::RUNTIME_ERROR, "name too long"));
        }
        let needed = text.len() + 1 + ENTRY_BYTES;
        if self.qstrs.entries.len() == MAX_COUNT {
            return Err(self.out_of_memory(needed));
        }
        if (self.qstrs.room.len as usize) < needed {
            let bytes = needed.max(CHUNK_BYTES);
            let chunk = self.alloc(bytes)?;
            self.qstrs.chunks.push(Value(chunk));
            self.qstrs.room = Span::new(chunk, bytes);
        }
        let room = self.qstrs.room;
        self.qstrs.room = room.part(needed, usize::MAX);
        self.mem.write_bytes(room.address, text);
        Ok(self.add_qstr(room.part(0, text.len()), hash))
    }

    /// Interns a name that the firmware has, which costs no heap.
    pub(crate) fn intern_in_rom(&mut self, name: &str) -> Res<Qstr> {
        if let Some(known) = self.find_qstr(name.as_bytes()) {
            return Ok(known);
        }
        let text = Span::new(self.in_rom(|vm| vm.alloc(name.len() + 1))?, name.len());
        self.mem.write_bytes(text.address, name.as_bytes());
        Ok(self.add_qstr(text, full_hash(name.as_bytes())))
    }

    #[inline]
    pub(crate) fn qstr_bytes(&self, name: Qstr) -> &[u8] {
        self.mem.bytes(self.qstrs.get(name).text)
    }

    /// The text, for a message.
    pub(crate) fn qstr_text(&self, name: Qstr) -> String {
        String::from_utf8_lossy(self.qstr_bytes(name)).into_owned()
    }
}
