//! Strings. All are interned, so equal strings are one object.

use std::cell::Cell;

use super::cells::{self, MAX_SMALL};
use super::{Gc, Header, Heap};

/// Set in the interning hash of a string whose cell is large, so that a sweep need not look at dead strings.
const LARGE: u32 = 1 << 31;
/// Set in every interning hash, since zero means a free place.
const TAKEN: u32 = 1 << 30;
/// Longer strings are hashed by samples.
const FULLY_HASHED: usize = 256;
const MIN_PLACES: usize = 1024;

/// The bytes follow.
#[repr(C)]
pub(crate) struct Str {
    header: Header,
    len: u32,
}

impl Str {
    pub(crate) const MAX_LEN: usize = i32::MAX as usize;

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    pub(super) fn is_large(&self) -> bool {
        size_of::<Self>() + self.len() > MAX_SMALL
    }

    pub(super) fn lua_size(&self) -> usize {
        25 + self.len()
    }

    /// Zero may mean that it was never a key, in which case no table has it, wherever one looks.
    #[inline(always)]
    pub(crate) fn known_hash(&self) -> u32 {
        self.header.hash.get()
    }
}

impl Gc<Str> {
    /// They last as long as the string does.
    #[inline(always)]
    pub(crate) fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: `len` bytes were written after it, and never change.
        unsafe { std::slice::from_raw_parts(self.tail(), self.len()) }
    }

    /// For messages and paths.
    pub(crate) fn text<'a>(self) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// Lua 5.1's own hash, which decides the order of `pairs`.
    #[inline(always)]
    pub(crate) fn hash(self) -> u32 {
        if self.known_hash() == 0 {
            self.header.hash.set(lua_hash(self.bytes()));
        }
        self.known_hash()
    }
}

#[inline(never)]
fn lua_hash(bytes: &[u8]) -> u32 {
    let samples = bytes.rchunks_exact(bytes.len() / 32 + 1).map(|chunk| u32::from(chunk[chunk.len() - 1]));
    samples
        .fold(bytes.len() as u32, |hash, byte| hash ^ (hash << 5).wrapping_add(hash >> 2).wrapping_add(byte))
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().expect("eight bytes"))
}

#[inline(always)]
fn interning_hash(bytes: &[u8]) -> u32 {
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    let len = bytes.len();
    let mut hash = (len as u64).wrapping_mul(0x2545_f491_4f6c_dd1d);
    if len < 8 {
        return mix(hash, bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))) as u32 >> 2
            | TAKEN;
    }
    let (mut at, step) = (0, if len <= FULLY_HASHED { 8 } else { len / 32 });
    while at + 8 < len {
        hash = mix(hash, word(bytes, at));
        at += step;
    }
    let large = if size_of::<Str>() + len > MAX_SMALL { LARGE } else { 0 };
    mix(hash, word(bytes, len - 8)) as u32 >> 2 | TAKEN | large
}

/// For a few bytes, a call of `memcmp` would cost more than the comparison.
#[inline(always)]
fn are_equal(first: &[u8], second: &[u8]) -> bool {
    first.len() == second.len()
        && if first.len() < 8 { first.iter().zip(second).all(|(a, b)| a == b) } else { first == second }
}

/// An open-addressed set, at most half full. A search reads only the hashes until one matches.
pub(super) struct Interner {
    hashes: Vec<u32>,
    strings: Vec<Option<Gc<Str>>>,
    count: usize,
    /// The strings of one byte, which are never collected.
    pub(super) characters: [Option<Gc<Str>>; 256],
    /// Kept for its capacity.
    survivors: Vec<(u32, Option<Gc<Str>>)>,
}

impl Default for Interner {
    fn default() -> Self {
        let (hashes, strings) = (vec![0; MIN_PLACES], vec![None; MIN_PLACES]);
        Self { hashes, strings, count: 0, characters: [None; 256], survivors: Vec::new() }
    }
}

impl Interner {
    /// The string, or else the free place for it.
    #[inline(always)]
    fn find(&self, bytes: &[u8], hash: u32) -> Result<Gc<Str>, usize> {
        let mut place = hash as usize;
        loop {
            place &= self.hashes.len() - 1;
            match self.hashes[place] {
                0 => return Err(place),
                found
                    if found == hash
                        && let Some(string) = self.strings[place]
                        && are_equal(string.bytes(), bytes) =>
                {
                    return Ok(string);
                }
                _ => place += 1,
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, place: usize, hash: u32, string: Gc<Str>) {
        (self.hashes[place], self.strings[place]) = (hash, Some(string));
        self.count += 1;
        if self.count > self.hashes.len() / 2 {
            self.rebuild(self.hashes.len() * 2, |_, _| true);
        }
    }

    #[inline(never)]
    fn rebuild(&mut self, places: usize, keeps: impl Fn(u32, Gc<Str>) -> bool) {
        // Whether a place is taken is unpredictable, so those that are get gathered without a branch.
        self.survivors.resize(self.count + 1, (0, None));
        let mut taken = 0;
        for (&hash, &string) in self.hashes.iter().zip(&self.strings) {
            self.survivors[taken] = (hash, string);
            taken += usize::from(hash != 0);
        }
        self.hashes.clear();
        self.hashes.resize(places, 0);
        self.strings.resize(places, None);
        self.count = 0;
        for &(hash, string) in &self.survivors[..taken] {
            if string.is_some_and(|string| keeps(hash, string)) {
                let mut place = hash as usize & (places - 1);
                while self.hashes[place] != 0 {
                    place = (place + 1) & (places - 1);
                }
                (self.hashes[place], self.strings[place]) = (hash, string);
                self.count += 1;
            }
        }
    }

    pub(super) fn forget_unmarked(&mut self) {
        let is_sparse = self.count < self.hashes.len() / 8;
        let places = if is_sparse { MIN_PLACES.max(self.hashes.len() / 2) } else { self.hashes.len() };
        // SAFETY: the set holds only strings whose cells have not been reused.
        self.rebuild(places, |hash, string| unsafe { cells::is_marked(string.address(), hash & LARGE != 0) });
    }
}

impl Heap {
    pub(super) fn make_characters(&mut self) {
        self.interner.characters = std::array::from_fn(|byte| Some(self.copy_of([&[byte as u8][..]], 1)));
    }

    #[inline(always)]
    pub(crate) fn character(&self, byte: u8) -> Gc<Str> {
        self.interner.characters[usize::from(byte)].expect("made at the start")
    }

    /// The pieces' lengths add up to `len`.
    #[inline(always)]
    fn copy_of<'a>(&mut self, pieces: impl IntoIterator<Item = &'a [u8]>, len: usize) -> Gc<Str> {
        let object =
            Str { header: Header { hash: Cell::new(0) }, len: len.try_into().expect("within MAX_LEN") };
        self.used += object.lua_size();
        let string = self.place(object, len);
        let mut filled = 0;
        for piece in pieces {
            assert!(piece.len() <= len - filled);
            // SAFETY: the fresh cell has room for `len` bytes.
            unsafe { string.tail::<u8>().add(filled).copy_from_nonoverlapping(piece.as_ptr(), piece.len()) };
            filled += piece.len();
        }
        assert!(filled == len);
        string
    }

    #[inline]
    pub(crate) fn string(&mut self, bytes: &[u8]) -> Gc<Str> {
        match *bytes {
            [byte] => self.character(byte),
            _ => self.intern(bytes),
        }
    }

    fn intern(&mut self, bytes: &[u8]) -> Gc<Str> {
        let hash = interning_hash(bytes);
        self.interner.find(bytes, hash).unwrap_or_else(|place| {
            let string = self.copy_of([bytes], bytes.len());
            self.interner.add(place, hash, string);
            string
        })
    }

    /// For a long string, which is seldom there already. The pieces' lengths add up to `len`, which is at least 2.
    pub(crate) fn joined<'a>(&mut self, pieces: impl IntoIterator<Item = &'a [u8]>, len: usize) -> Gc<Str> {
        let string = self.copy_of(pieces, len);
        let hash = interning_hash(string.bytes());
        self.interner.find(string.bytes(), hash).unwrap_or_else(|place| {
            self.interner.add(place, hash, string);
            string
        })
    }
}
