//! Patterns. One is compiled to a list of items, in which each class is a set of bytes, and kept for its next use.
//!
//! Lua finds a fault in a pattern only when matching gets that far, so a fault is an item too.

use std::rc::Rc;

use crate::heap::{Gc, Str};
use crate::vm::{Res, Root, Vm};

const MAX_CAPTURES: usize = 32;
/// Matching recurses once for each repeated item.
const MAX_REPEATS: usize = 20_000;

#[derive(Clone, Copy, Default)]
struct Set([u64; 4]);

impl Set {
    fn range(first: u8, last: u8) -> Self {
        let from = |byte: u32, word: usize| u64::MAX.unbounded_shl(byte.saturating_sub(64 * word as u32));
        Self(std::array::from_fn(|word| from(first.into(), word) & !from(u32::from(last) + 1, word)))
    }

    fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn inverse(self) -> Self {
        Self(self.0.map(|word| !word))
    }

    #[inline(always)]
    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }

    fn single(byte: u8) -> Self {
        Self::range(byte, byte)
    }

    /// What `%` and a byte stand for.
    fn escaped(letter: u8) -> Self {
        let ranges: &[[u8; 2]] = match letter.to_ascii_lowercase() {
            b'a' => &[*b"az", *b"AZ"],
            b'c' => &[[0, 31], [127, 127]],
            b'd' => &[*b"09"],
            b'l' => &[*b"az"],
            b'p' => &[*b"!/", *b":@", *b"[`", *b"{~"],
            b's' => &[*b"\t\r", *b"  "],
            b'u' => &[*b"AZ"],
            b'w' => &[*b"az", *b"AZ", *b"09"],
            b'x' => &[*b"af", *b"AF", *b"09"],
            b'z' => &[[0, 0]],
            _ => return Self::single(letter),
        };
        let set = ranges.iter().fold(Self::default(), |set, &[first, last]| set.or(Self::range(first, last)));
        if letter.is_ascii_lowercase() { set } else { set.inverse() }
    }

    /// The class at the start of a text, and the rest.
    fn parse(text: &[u8]) -> Result<(Self, &[u8]), &'static str> {
        let mut rest = match text {
            [] | [b'%'] => return Err("malformed pattern (ends with '%')"),
            [b'%', letter, rest @ ..] => return Ok((Self::escaped(*letter), rest)),
            [b'.', rest @ ..] => return Ok((Self([u64::MAX; 4]), rest)),
            [b'[', rest @ ..] => rest.strip_prefix(b"^").unwrap_or(rest),
            [byte, rest @ ..] => return Ok((Self::single(*byte), rest)),
        };
        // The first member may be a `]`.
        let mut len = 0;
        while len == 0 || rest.get(len) != Some(&b']') {
            len += if *rest.get(len).ok_or("malformed pattern (missing ']')")? == b'%' { 2 } else { 1 };
        }
        let (mut set, after) = (Self::default(), &rest[len + 1..]);
        rest = &rest[..len];
        while let [first, others @ ..] = rest {
            let members;
            (members, rest) = match (first, others) {
                (b'%', [letter, others @ ..]) => (Self::escaped(*letter), others),
                (_, [b'-', last, others @ ..]) => (Self::range(*first, *last), others),
                _ => (Self::single(*first), others),
            };
            set = set.or(members);
        }
        Ok((if text[1] == b'^' { set.inverse() } else { set }, after))
    }
}

enum Item {
    One(Set),
    /// As many as can be, from the first count to the second.
    Greedy(Set, usize, usize),
    Lazy(Set),
    Open(usize),
    Close(usize),
    Position(usize),
    Again(usize),
    Balanced(u8, u8),
    Frontier(Set),
    End,
    Fault(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Unfinished,
    Text,
    Position,
}

#[derive(Default)]
pub(super) struct Pattern {
    items: Vec<Item>,
    pub(super) captures: Vec<Kind>,
    pub(super) is_anchored: bool,
    /// The bytes that a match can start with, if it takes at least one.
    first: Option<Set>,
}

impl Pattern {
    fn compile(text: &[u8], may_anchor: bool) -> Self {
        let text = ferrule_lua::before_nul(text);
        let is_anchored = may_anchor && text.starts_with(b"^");
        let (mut pattern, mut rest, mut repeats) =
            (Self { is_anchored, ..Self::default() }, &text[is_anchored.into()..], 0);
        while !rest.is_empty() {
            let item;
            (item, rest) = pattern.parse_item(rest).unwrap_or_else(|fault| (Item::Fault(fault), &[]));
            repeats += usize::from(matches!(item, Item::Greedy(..) | Item::Lazy(_)));
            pattern.items.push(if repeats > MAX_REPEATS { Item::Fault("pattern too complex") } else { item });
        }
        pattern.first =
            match pattern.items.iter().find(|item| !matches!(item, Item::Open(_) | Item::Position(_))) {
                Some(Item::One(set) | Item::Greedy(set, 1, _)) => Some(*set),
                _ => None,
            };
        pattern
    }

    fn parse_item<'a>(&mut self, text: &'a [u8]) -> Result<(Item, &'a [u8]), &'static str> {
        let index = self.captures.len();
        Ok(match text {
            [b'(', ..] if index == MAX_CAPTURES => return Err("too many captures"),
            [b'(', b')', rest @ ..] => {
                self.captures.push(Kind::Position);
                (Item::Position(index), rest)
            }
            [b'(', rest @ ..] => {
                self.captures.push(Kind::Unfinished);
                (Item::Open(index), rest)
            }
            [b')', rest @ ..] => {
                let open = self
                    .captures
                    .iter()
                    .rposition(|&kind| kind == Kind::Unfinished)
                    .ok_or("invalid pattern capture")?;
                self.captures[open] = Kind::Text;
                (Item::Close(open), rest)
            }
            [b'$'] => (Item::End, &[]),
            [b'%', b'b', open, close, rest @ ..] => (Item::Balanced(*open, *close), rest),
            [b'%', b'b', ..] => return Err("unbalanced pattern"),
            [b'%', b'f', b'[', ..] => {
                Set::parse(&text[2..]).map(|(set, rest)| (Item::Frontier(set), rest))?
            }
            [b'%', b'f', ..] => return Err("missing '[' after '%f' in pattern"),
            [b'%', digit @ b'0'..=b'9', rest @ ..] => {
                let index = usize::from(digit.wrapping_sub(b'1'));
                match self.captures.get(index) {
                    Some(Kind::Text) => (Item::Again(index), rest),
                    Some(Kind::Position) => (Item::One(Set::default()), rest),
                    _ => return Err("invalid capture index"),
                }
            }
            _ => match Set::parse(text)? {
                (set, [b'?', rest @ ..]) => (Item::Greedy(set, 0, 1), rest),
                (set, [b'*', rest @ ..]) => (Item::Greedy(set, 0, usize::MAX), rest),
                (set, [b'+', rest @ ..]) => (Item::Greedy(set, 1, usize::MAX), rest),
                (set, [b'-', rest @ ..]) => (Item::Lazy(set), rest),
                (set, rest) => (Item::One(set), rest),
            },
        })
    }
}

/// The patterns that were used lately, by their texts and whether `^` anchors them.
#[derive(Default)]
pub(crate) struct Patterns(rustc_hash::FxHashMap<(usize, bool), (Root, Rc<Pattern>)>);

impl Vm {
    #[inline]
    pub(super) fn pattern(&mut self, text: Gc<Str>, may_anchor: bool) -> Rc<Pattern> {
        const KEPT: usize = 128;
        let key = (text.address(), may_anchor);
        if let Some((_, pattern)) = self.library.patterns.0.get(&key) {
            return pattern.clone();
        }
        self.spend(text.len() / 4);
        let pattern = Rc::new(Pattern::compile(text.bytes(), may_anchor));
        if self.library.patterns.0.len() >= KEPT {
            self.library.patterns.0.clear();
        }
        if text.len() <= 256 {
            let root = self.root(text);
            self.library.patterns.0.insert(key, (root, pattern.clone()));
        }
        pattern
    }
}

pub(super) struct Matcher<'a> {
    pub(super) pattern: &'a Pattern,
    pub(super) subject: &'a [u8],
    /// Where each capture starts and ends.
    pub(super) spans: [(u32, u32); MAX_CAPTURES],
}

impl<'a> Matcher<'a> {
    #[inline(always)]
    pub(super) fn new(pattern: &'a Pattern, subject: &'a [u8]) -> Self {
        Self { pattern, subject, spans: [(0, 0); _] }
    }

    /// The start and the end of the first match from a place on.
    #[inline]
    pub(super) fn find(&mut self, vm: &mut Vm, mut start: usize) -> Res<Option<(usize, usize)>> {
        while start <= self.subject.len() {
            if !self.pattern.is_anchored
                && let Some(first) = &self.pattern.first
            {
                let skipped = self.subject[start..].iter().take_while(|&&byte| !first.has(byte)).count();
                vm.charge(skipped / 4)?;
                start += skipped;
            }
            if let Some(end) = self.match_at(vm, &self.pattern.items, start)? {
                return Ok(Some((start, end)));
            }
            if self.pattern.is_anchored {
                break;
            }
            start += 1;
        }
        Ok(None)
    }

    /// Whether items cannot match at a place, as far as the first byte tells.
    #[inline(always)]
    fn rules_out(&self, items: &[Item], at: usize) -> bool {
        match items {
            [Item::One(set), ..] | [Item::Close(_), Item::One(set), ..] => {
                !self.subject.get(at).is_some_and(|&byte| set.has(byte))
            }
            _ => false,
        }
    }

    fn match_at(&mut self, vm: &mut Vm, mut items: &[Item], mut at: usize) -> Res<Option<usize>> {
        let subject = self.subject;
        let takes = |set: &Set, at: usize| subject.get(at).is_some_and(|&byte| set.has(byte));
        let byte_at = |at: usize| subject.get(at).copied().unwrap_or(0);
        vm.charge(items.len())?;
        while let [item, rest @ ..] = items {
            match item {
                Item::One(set) if takes(set, at) => at += 1,
                Item::Greedy(set, least, most) => {
                    let count = subject[at..].iter().take(*most).take_while(|&&byte| set.has(byte)).count();
                    vm.charge(count / 4)?;
                    if count < *least {
                        return Ok(None);
                    }
                    if matches!(rest, [] | [Item::Close(_)]) {
                        (at, items) = (at + count, rest);
                        continue;
                    }
                    for end in (at + least + 1..at + count + 1).rev() {
                        if !self.rules_out(rest, end)
                            && let found @ Some(_) = self.match_at(vm, rest, end)?
                        {
                            return Ok(found);
                        }
                    }
                    at += least;
                }
                Item::Lazy(set) => {
                    while takes(set, at) {
                        if !self.rules_out(rest, at)
                            && let found @ Some(_) = self.match_at(vm, rest, at)?
                        {
                            return Ok(found);
                        }
                        vm.charge(1)?;
                        at += 1;
                    }
                }
                Item::Open(index) | Item::Position(index) => self.spans[*index].0 = at as u32,
                Item::Close(index) => self.spans[*index].1 = at as u32,
                Item::Again(index) => {
                    vm.charge(self.captured(*index).len() / 64)?;
                    if !subject[at..].starts_with(self.captured(*index)) {
                        return Ok(None);
                    }
                    at += self.captured(*index).len();
                }
                Item::Balanced(open, close) if subject.get(at) == Some(open) => {
                    let mut depth = 1;
                    let closes = |byte: &u8| {
                        depth += if byte == close { -1 } else { i32::from(byte == open) };
                        depth == 0
                    };
                    let inside = subject[at + 1..].iter().position(closes);
                    vm.charge(inside.unwrap_or(subject.len() - at) / 4)?;
                    let Some(inside) = inside else { return Ok(None) };
                    at += inside + 2;
                }
                Item::Frontier(set) if set.has(byte_at(at)) && !set.has(byte_at(at.wrapping_sub(1))) => {}
                Item::End if at == subject.len() => {}
                Item::Fault(fault) => return Err(vm.error(fault)),
                _ => return Ok(None),
            }
            items = rest;
        }
        Ok(Some(at))
    }

    pub(super) fn captured(&self, index: usize) -> &'a [u8] {
        &self.subject[self.spans[index].0 as usize..self.spans[index].1 as usize]
    }
}
