//! Finding, counting and replacing text within text.

use memchr::memmem;

use super::{Text, encoding, utf8};
use crate::heap::Span;
use crate::objects::tuple;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// Below this length, a plain scan is over before a vectorised search has been set up.
const SHORT: usize = 32;

#[inline]
pub(crate) fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    match needle {
        [byte] if text.len() < SHORT => text.iter().position(|other| other == byte),
        [byte] => memchr::memchr(*byte, text),
        [first, ..] if text.len() < SHORT => {
            text.windows(needle.len()).position(|window| window[0] == *first && window == needle)
        }
        _ => memmem::find(text, needle),
    }
}

/// The byte offsets that the optional third and fourth arguments name. They may be in the wrong order.
#[inline]
fn range(vm: &mut Vm, text: Text, args: &[Value]) -> Res<(usize, usize)> {
    Ok((text.bound(vm, args.get(2), 0)?, text.bound(vm, args.get(3), text.len())?))
}

#[inline]
fn locate(vm: &mut Vm, args: &[Value], search: impl Fn(&[u8], &[u8]) -> Option<usize>) -> Res<Option<Value>> {
    let text = Text::of(vm, args[0]);
    let number = if text.is_str() { None } else { vm.try_to_int(args[1])? };
    let byte = number.map(|number| encoding::to_byte(vm, number)).transpose()?;
    let needle = if byte.is_some() { Span::default() } else { text.argument(vm, args[1])? };
    let (start, end) = range(vm, text, args)?;
    let needle = if byte.is_some() { byte.as_slice() } else { vm.mem.bytes(needle) };
    let part = text.bytes(vm).get(start..end).filter(|_| is_searchable(text.span));
    let found = part.and_then(|part| search(part, needle));
    // It began at one end or the other.
    let len = end.saturating_sub(start);
    vm.charge_bytes(found.map_or(len, |offset| offset.min(len - offset)))?;
    found.map(|offset| Ok(Value::small(text.index_at(vm, start + offset)? as i32))).transpose()
}

/// The board takes a match at the null address, where an empty bytearray is, for none.
fn is_searchable(text: Span) -> bool {
    text.address != 0
}

impl Vm {
    pub(crate) fn contains_bytes(&mut self, text: Span, needle: Span) -> Res<bool> {
        let found = find(self.mem.bytes(text), self.mem.bytes(needle)).filter(|_| is_searchable(text));
        self.charge_bytes(found.unwrap_or(text.len as usize)).map(|()| found.is_some())
    }
}

pub(super) fn find_first(vm: &mut Vm, args: &[Value]) -> Res {
    Ok(locate(vm, args, find)?.unwrap_or(Value::small(-1)))
}

pub(super) fn find_last(vm: &mut Vm, args: &[Value]) -> Res {
    Ok(locate(vm, args, memmem::rfind)?.unwrap_or(Value::small(-1)))
}

pub(super) fn index_first(vm: &mut Vm, args: &[Value]) -> Res {
    locate(vm, args, find)?.ok_or_else(|| vm.value_error("substring not found"))
}

pub(super) fn index_last(vm: &mut Vm, args: &[Value]) -> Res {
    locate(vm, args, memmem::rfind)?.ok_or_else(|| vm.value_error("substring not found"))
}

pub(super) fn has_affix(vm: &mut Vm, args: &[Value], test: impl Fn(&[u8], &[u8]) -> bool) -> Res {
    let text = Text::of(vm, args[0]);
    let (start, end) = range(vm, text, args)?;
    let matches = |vm: &mut Vm, affix: Value| {
        let affix = vm.to_text(affix)?;
        Ok(test(vm.mem.bytes(text.span.part(start, end)), vm.mem.bytes(affix)))
    };
    if !vm.is_object(args[1], types::TUPLE) {
        return matches(vm, args[1]).map(Value::from);
    }
    let choices = tuple::items(vm, args[1]);
    for place in 0..choices.len {
        vm.tick()?;
        if matches(vm, vm.mem.item(choices.address, place))? {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

/// Where `needle` starts, without overlaps. An empty one is found before and after every byte.
fn occurrences<'a>(text: &'a [u8], needle: &'a [u8]) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let offset = from + find(text.get(from..)?, needle)?;
        from = offset + needle.len().max(1);
        Some(offset)
    })
}

pub(super) fn count(vm: &mut Vm, args: &[Value]) -> Res {
    let text = Text::of(vm, args[0]);
    let needle = text.argument(vm, args[1])?;
    let (start, end) = range(vm, text, args)?;
    vm.charge_bytes(end.saturating_sub(start))?;
    let part = vm.mem.bytes(text.span.part(start, end));
    let count = match vm.mem.bytes(needle) {
        [] => utf8::count(part) + 1,
        [byte] => memchr::memchr_iter(*byte, part).count(),
        needle => occurrences(part, needle).count(),
    };
    Ok(Value::small(count as i32))
}

pub(super) fn replace(vm: &mut Vm, args: &[Value]) -> Res {
    let most = optional_limit(vm, args.get(3))?;
    let text = Text::of(vm, args[0]);
    if most == 0 {
        return Ok(text.value);
    }
    let (old, new) = (text.argument(vm, args[1])?, text.argument(vm, args[2])?);
    vm.charge_bytes(text.len())?;
    let count = occurrences(text.bytes(vm), vm.mem.bytes(old)).take(most).count();
    if count == 0 {
        return Ok(text.value);
    }
    let kept = text.len().saturating_sub(count * old.len as usize);
    let result = vm.alloc_text(kept.saturating_add(count.saturating_mul(new.len as usize)))?;
    vm.with_scratch(|vm, out| {
        let [source, old, new] = [text.span, old, new].map(|span| vm.mem.bytes(span));
        let mut copied = 0;
        for offset in occurrences(source, old).take(count) {
            out.extend_from_slice(&source[copied..offset]);
            out.extend_from_slice(new);
            copied = offset + old.len();
        }
        out.extend_from_slice(&source[copied..]);
        vm.mem.write_bytes(result.address, out);
        vm.finish_text(text.of_type, result)
    })
}

/// A count that has no limit if it is missing or negative.
pub(super) fn optional_limit(vm: &mut Vm, count: Option<&Value>) -> Res<usize> {
    count.map_or(Ok(usize::MAX), |&count| Ok(vm.to_int(count)?.try_into().unwrap_or(usize::MAX)))
}
