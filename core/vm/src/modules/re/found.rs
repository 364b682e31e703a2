//! A match: type, the number of groups, the text, and the byte offsets of each group's start and end.

use std::io::Write;

use super::matcher::UNMARKED;
use crate::heap::Span;
use crate::native::Member;
use crate::objects::text::utf8;
use crate::protocol::Arguments;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const GROUP_COUNT: u8 = 1;
const TEXT: u8 = 2;
const HEADER_WORDS: u32 = 3;

pub(crate) const MATCH: TypeDef = TypeDef {
    print: Some(|vm, out, this, _| {
        _ = write!(out, "<match num={}>", vm.mem.word(this, GROUP_COUNT));
        Ok(())
    }),
    members: &[&[
        Member::function(q!(group), 2..=2, |vm, args| group(vm, args[0], args[1])),
        Member::function(q!(groups), 1..=1, groups).only_on(has_positions),
        Member::function(q!(span), 1..=2, |vm, args| span(vm, args).and_then(|ends| vm.new_tuple(&ends)))
            .only_on(has_positions),
        Member::function(q!(start), 1..=2, |vm, args| Ok(span(vm, args)?[0])).only_on(has_positions),
        Member::function(q!(end), 1..=2, |vm, args| Ok(span(vm, args)?[1])).only_on(has_positions),
    ]],
    ..TypeDef::named(q!("match"))
};

/// The desktop port is built without these methods.
fn has_positions(board: &ferrule_boards::Board) -> bool {
    board.has_any("rp2")
}

pub(super) fn new_match(vm: &mut Vm, text: Value, marks: &[u32]) -> Res {
    let address = vm.alloc((HEADER_WORDS as usize + marks.len()) * 4)?;
    vm.mem.write(address, [types::RE_MATCH, Value(marks.len() as u32 / 2), text]);
    (HEADER_WORDS..).zip(marks).for_each(|(index, &mark)| vm.mem.set_item(address, index, Value(mark)));
    Ok(Value(address))
}

/// The part of `text` between two marks, if the group took part in the match.
pub(super) fn marked(text: Span, [start, end]: [u32; 2]) -> Option<Span> {
    (start != UNMARKED).then(|| text.part(start as usize, end as usize))
}

fn marks(vm: &mut Vm, this: Value, number: Value) -> Res<[u32; 2]> {
    let index = vm.to_int(number)? as u32;
    if index >= vm.mem.word(this, GROUP_COUNT) {
        return Err(vm.error_with(types::INDEX_ERROR, number));
    }
    Ok([0, 1].map(|end| vm.mem.item(this.0, index.wrapping_mul(2).wrapping_add(HEADER_WORDS + end)).0))
}

fn group(vm: &mut Vm, this: Value, number: Value) -> Res {
    let (text, marks) = (vm.mem.field(this, TEXT), marks(vm, this, number)?);
    marked(vm.text_span(text), marks).map_or(Ok(Value::NONE), |part| vm.new_text_from(vm.type_of(text), part))
}

fn groups(vm: &mut Vm, args: &[Value]) -> Res {
    let numbers = 1..vm.mem.word(args[0], GROUP_COUNT) as u8;
    let groups = numbers.map(|number| group(vm, args[0], Value::small(number.into())));
    groups.collect::<Res<Arguments>>().and_then(|groups| vm.new_tuple(&groups))
}

fn span(vm: &mut Vm, args: &[Value]) -> Res<[Value; 2]> {
    let text = vm.mem.field(args[0], TEXT);
    let marks = marks(vm, args[0], args.get(1).copied().unwrap_or(Value::small(0)))?;
    Ok(marks.map(|mark| match mark {
        UNMARKED => Value::small(-1),
        _ if !vm.is_str(text) => Value::small(mark as i32),
        _ => Value::small(utf8::count(vm.mem.bytes(vm.text_span(text).part(0, mark as usize))) as i32),
    }))
}
