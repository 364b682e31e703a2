//! The `re` module. A compiled pattern is its type, the length of its code, its number of groups,
//! a spare word and the code.

mod compile;
mod found;
mod matcher;

use std::io::Write;

use ferrule_numbers::take_count;
pub(crate) use found::MATCH;
use matcher::Marks;
use smallvec::SmallVec;

use crate::heap::Span;
use crate::native::{Member, Members};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const CODE_LEN: u8 = 1;
const GROUP_COUNT: u8 = 2;
const HEADER_BYTES: u32 = 16;
/// The board's code has this much more, for moving along the text and for marking the whole match.
const FRAMING_BYTES: usize = 10;

/// Each takes a compiled pattern or the text of one first.
const FUNCTIONS: &[Member] = &[
    Member::function(q!("match"), 2..=4, |vm, args| find(vm, args, true)),
    Member::function(q!(search), 2..=4, |vm, args| find(vm, args, false)),
    Member::function(q!(sub), 3..=5, substitute),
];

pub(super) const MEMBERS: Members =
    &[&[Member::function(q!(compile), 1..=2, |vm, args| Ok(Pattern::compile(vm, args[0])?.0))], FUNCTIONS];

pub(crate) const PATTERN: TypeDef = TypeDef {
    print: Some(|_, out, this, _| {
        _ = write!(out, "<re {:x}>", this.0);
        Ok(())
    }),
    members: &[FUNCTIONS, &[Member::function(q!(split), 2..=3, split)]],
    ..TypeDef::named(q!(re))
};

#[derive(Clone, Copy)]
struct Pattern(Value);

impl Pattern {
    fn compile(vm: &mut Vm, source: Value) -> Res<Self> {
        let source = vm.to_text(source)?;
        let source = SmallVec::<[u8; 128]>::from_slice(vm.mem.bytes(source));
        vm.charge_bytes(source.len())?;
        vm.with_scratch(|vm, code| {
            let group_count = compile::compile(vm, &source, code)?;
            let address = vm.alloc(HEADER_BYTES as usize + FRAMING_BYTES + code.len())?;
            vm.mem.write(address, [types::RE_PATTERN, Value(code.len() as u32), Value(group_count.into())]);
            vm.mem.write_bytes(address + HEADER_BYTES, code);
            Ok(Self(Value(address)))
        })
    }

    fn of(vm: &mut Vm, value: Value) -> Res<Self> {
        if vm.is_object(value, types::RE_PATTERN) { Ok(Self(value)) } else { Self::compile(vm, value) }
    }

    fn search(self, vm: &mut Vm, text: Span, from: usize, is_anchored: bool) -> Res<Option<Marks>> {
        let code = Span { address: self.0.0.wrapping_add(HEADER_BYTES), len: vm.mem.word(self.0, CODE_LEN) };
        let group_count = (vm.mem.word(self.0, GROUP_COUNT) as u8).max(1);
        matcher::search(vm, code, group_count.into(), text, from, is_anchored)
    }

    /// Calls `visit` with the text before each match and the match's marks, at most `most` times if
    /// that is positive. As on the board, an empty match is the end. Gives the text after the last.
    fn each_match(
        self,
        vm: &mut Vm,
        text: Span,
        most: Option<&Value>,
        mut visit: impl FnMut(&mut Vm, Span, &[u32]) -> Res<()>,
    ) -> Res<Span> {
        let most = most.map_or(Ok(0), |&most| vm.to_int(most))?;
        let mut from = 0;
        for _ in 0..if most > 0 { most } else { i32::MAX } {
            let Some(marks) = self.search(vm, text, from, false)?.filter(|marks| marks[0] < marks[1]) else {
                break;
            };
            vm.scoped(|vm| visit(vm, text.part(from, marks[0] as usize), &marks))?;
            from = marks[1] as usize;
        }
        Ok(text.part(from, usize::MAX))
    }
}

fn find(vm: &mut Vm, args: &[Value], is_anchored: bool) -> Res {
    let (pattern, text) = (Pattern::of(vm, args[0])?, vm.to_text(args[1])?);
    // Only a compiled pattern takes a range. After the text of one, the board ignores what would be flags.
    let range = if pattern.0 == args[0] { &args[2..] } else { &[] };
    let mut offset = |place: usize, default: u32| match range.get(place) {
        Some(&offset) => vm.to_int(offset).map(|offset| (offset.max(0) as u32).min(text.len) as usize),
        None => Ok(default as usize),
    };
    let (start, end) = (offset(0, 0)?, offset(1, text.len)?);
    let marks = pattern.search(vm, text.part(0, end.max(start)), start, is_anchored)?;
    marks.map_or(Ok(Value::NONE), |marks| found::new_match(vm, args[1], &marks))
}

fn split(vm: &mut Vm, args: &[Value]) -> Res {
    let (text, of_type, pieces) = (vm.to_text(args[1])?, vm.type_of(args[1]), vm.new_list(&[])?);
    let push =
        |vm: &mut Vm, piece| vm.new_text_from(of_type, piece).and_then(|piece| vm.list_push(pieces, piece));
    let last = Pattern(args[0]).each_match(vm, text, args.get(2), |vm, before, marks| match marks {
        [_, _] => push(vm, before),
        _ => Err(vm.error(types::NOT_IMPLEMENTED_ERROR, "splitting with sub-captures")),
    })?;
    push(vm, last).map(|()| pieces)
}

fn substitute(vm: &mut Vm, args: &[Value]) -> Res {
    let (pattern, replacement, subject) = (Pattern::of(vm, args[0])?, args[1], args[2]);
    let (text, is_function) = (vm.to_text(subject)?, vm.is_callable(replacement)?);
    let mut out = Vec::new();
    let last = pattern.each_match(vm, text, args.get(3), |vm, before, marks| {
        out.extend_from_slice(vm.mem.bytes(before));
        let mut template = replacement;
        if is_function {
            let found = found::new_match(vm, subject, marks)?;
            template = vm.nested(|vm| vm.call(replacement, &[found]))?;
        }
        let template = vm.to_text(template)?;
        expand(vm, &mut out, template, text, marks)
    })?;
    if last == text {
        return Ok(subject);
    }
    out.extend_from_slice(vm.mem.bytes(last));
    let result = vm.place_text(&out)?;
    vm.finish_text(vm.type_of(subject), result)
}

/// Fills in `\1` and `\g<1>`. Any other backslash is dropped, unless it is doubled.
fn expand(vm: &mut Vm, out: &mut Vec<u8>, template: Span, text: Span, marks: &[u32]) -> Res<()> {
    let mut rest = vm.mem.bytes(template);
    while let Some(&byte @ 1..) = rest.split_off_first()
        && out.len() <= vm.text_limit()
    {
        if byte != b'\\' {
            out.push(byte);
            continue;
        }
        let is_bracketed = rest.strip_prefix(b"g<").inspect(|after| rest = after).is_some();
        if let Some(number) = take_count(&mut rest) {
            rest = rest.strip_prefix(b">").filter(|_| is_bracketed).unwrap_or(rest);
            let Some(&group) = marks.as_chunks().0.get(number) else {
                return Err(vm.error_with(types::INDEX_ERROR, Value::small(number as i32)));
            };
            out.extend_from_slice(vm.mem.bytes(found::marked(text, group).unwrap_or_default()));
        } else if let [b'\\', after @ ..] = rest {
            out.push(b'\\');
            rest = after;
        }
    }
    vm.check_text_size(out)
}
