//! `find`, `match`, `gmatch` and `gsub`.

use super::absolute;
use super::pattern::{Kind, Matcher};
use crate::metamethods::{is_text, write_text};
use crate::value::Value;
use crate::vm::{Res, Vm};

type Span = (usize, usize);

/// Without captures, the first is the whole match.
#[inline]
fn capture(vm: &mut Vm, matcher: &Matcher, index: usize, (start, end): Span) -> Res<Value> {
    match matcher.pattern.captures.get(index) {
        Some(Kind::Text) => Ok(vm.string(matcher.captured(index))),
        Some(Kind::Position) => Ok((matcher.spans[index].0 + 1).into()),
        Some(Kind::Unfinished) => Err(vm.error("unfinished capture")),
        None if index == 0 => Ok(vm.string(&matcher.subject[start..end])),
        None => Err(vm.error("invalid capture index")),
    }
}

#[inline]
fn push_captures(vm: &mut Vm, matcher: &Matcher, found: Span, least: usize) -> Res<usize> {
    let count = matcher.pattern.captures.len().max(least);
    for index in 0..count {
        let value = capture(vm, matcher, index, found)?;
        vm.push(value);
    }
    Ok(count)
}

/// `find`, or `match` if it does not `give_span`.
pub(super) fn find(vm: &mut Vm, gives_span: bool) -> Res<usize> {
    let (subject, text) = (vm.string_arg(1)?.bytes(), vm.string_arg(2)?);
    let start = absolute(vm.optional(3, Vm::integer_arg)?.unwrap_or(1), subject.len());
    let start = (start - 1).clamp(0, subject.len() as i64) as usize;
    let is_special =
        |byte: &u8| matches!(byte, b'^' | b'$' | b'*' | b'+' | b'?' | b'.' | b'(' | b'[' | b'%' | b'-');
    if gives_span
        && (vm.arg(4).is_truthy() || !text.bytes().iter().take_while(|&&byte| byte != 0).any(is_special))
    {
        let found = match text.bytes() {
            &[byte] => memchr::memchr(byte, &subject[start..]),
            needle => memchr::memmem::find(&subject[start..], needle),
        };
        vm.charge(found.unwrap_or(subject.len() - start) / 32)?;
        let Some(offset) = found else { return vm.give(Value::NIL) };
        return vm.give_all(&[(start + offset + 1).into(), (start + offset + text.len()).into()]);
    }
    let pattern = vm.pattern(text, true);
    let mut matcher = Matcher::new(&pattern, subject);
    match matcher.find(vm, start)? {
        Some(found) if gives_span => {
            Ok(vm.give_all(&[(found.0 + 1).into(), found.1.into()])? + push_captures(vm, &matcher, found, 0)?)
        }
        Some(found) => push_captures(vm, &matcher, found, 1),
        None => vm.give(Value::NIL),
    }
}

pub(super) fn gmatch(vm: &mut Vm) -> Res<usize> {
    let captured = [vm.string_arg(1)?.into(), vm.string_arg(2)?.into(), 0.into()];
    let function = vm.function(next_match, &captured);
    vm.give(function)
}

fn next_match(vm: &mut Vm) -> Res<usize> {
    let own = vm.running_native();
    let string = |index: usize| own.captured[index].get().string().expect("it was made with strings");
    let (subject, text) = (string(0), string(1));
    let pattern = vm.pattern(text, false);
    let mut matcher = Matcher::new(&pattern, subject.bytes());
    let Some((start, end)) = matcher.find(vm, own.captured[2].get().as_float() as usize)? else {
        return Ok(0);
    };
    own.captured[2].set(end.max(start + 1).into());
    push_captures(vm, &matcher, (start, end), 1)
}

pub(super) fn gsub(vm: &mut Vm) -> Res<usize> {
    let (subject, text) = (vm.string_arg(1)?.bytes(), vm.string_arg(2)?);
    let most = vm.optional(4, Vm::int_arg)?.map_or(usize::MAX, |most| most.max(0) as usize);
    if is_text(vm.arg(3)) {
        vm.string_arg(3)?;
    } else if !vm.arg(3).is_function() && vm.arg(3).table().is_none() {
        return Err(vm.argument_error(3, "string/function/table expected"));
    }
    let (pattern, replacement, mut count) = (vm.pattern(text, true), vm.arg(3), 0);
    let most = if pattern.is_anchored { most.min(1) } else { most };
    let mut matcher = Matcher::new(&pattern, subject);
    vm.give_built(|vm, out| {
        let (mut copied, mut from) = (0, 0);
        while count < most
            && let Some((start, end)) = matcher.find(vm, from)?
        {
            out.extend_from_slice(&subject[copied..start]);
            replace(vm, out, &matcher, (start, end), replacement)?;
            vm.check_length(out)?;
            (copied, from, count) = (end, end.max(start + 1), count + 1);
        }
        out.extend_from_slice(&subject[copied..]);
        Ok(())
    })?;
    vm.give(count).map(|_| 2)
}

#[inline]
fn replace(vm: &mut Vm, out: &mut Vec<u8>, matcher: &Matcher, found: Span, replacement: Value) -> Res<()> {
    let whole = &matcher.subject[found.0..found.1];
    if let Some(template) = replacement.string() {
        vm.spend(template.len() / 16);
        let mut bytes = template.bytes().iter().copied();
        while let Some(byte) = bytes.next() {
            match (byte == b'%').then(|| bytes.next().unwrap_or(0)) {
                Some(b'0') => out.extend_from_slice(whole),
                Some(digit @ b'1'..=b'9') => match usize::from(digit - b'1') {
                    index if matcher.pattern.captures.get(index) == Some(&Kind::Text) => {
                        out.extend_from_slice(matcher.captured(index))
                    }
                    index => _ = write_text(out, capture(vm, matcher, index, found)?),
                },
                escaped => out.push(escaped.unwrap_or(byte)),
            }
            vm.check_length(out)?;
        }
        return Ok(());
    }
    let value = if replacement.is_function() {
        vm.push(replacement);
        let count = push_captures(vm, matcher, found, 1)?;
        vm.call_pushed(count, 1)?;
        vm.stack.pop()
    } else {
        let key = capture(vm, matcher, 0, found)?;
        vm.index(replacement, key)?
    };
    if !value.is_truthy() {
        out.extend_from_slice(whole);
    } else if !write_text(out, value) {
        return Err(vm.error(format!("invalid replacement value (a {})", value.type_name())));
    }
    Ok(())
}
