//! Tables to JSON.

use std::collections::VecDeque;

use ferrule_lua::number::{Notation, format_magnitude};

use super::{ESCAPES, Null, max_depth, option};
use crate::heap::{Gc, Userdata};
use crate::table::Table;
use crate::value::{Value, View};
use crate::vm::{Res, Root, Vm};

/// How often a function may give another function in place of a value.
const MAX_CALLS: usize = 10;

/// It works at its first read. Until then its table is attached to it.
struct Encoder {
    options: Option<Options>,
    unread: VecDeque<u8>,
}

struct Options {
    max_depth: usize,
    /// A string that stands for null.
    null: Option<Vec<u8>>,
}

impl Options {
    fn read(vm: &mut Vm) -> Res<Self> {
        vm.table_arg(1)?;
        let max_depth = max_depth(vm, 2)?;
        Ok(Self {
            max_depth,
            null: option(vm, 2, "null")?.and_then(Value::string).map(|null| null.bytes().to_vec()),
        })
    }

    fn encode(&self, vm: &mut Vm, value: Value) -> Res<Vec<u8>> {
        let mut out = Vec::new();
        self.write(vm, &mut out, value, 0).map(|()| out)
    }

    fn write(&self, vm: &mut Vm, out: &mut Vec<u8>, mut value: Value, depth: usize) -> Res<()> {
        vm.check_length(out)?;
        vm.charge(1)?;
        for _ in 0..MAX_CALLS {
            if value.is_function() {
                value = vm.call(value, &[])?;
            }
        }
        match value.view() {
            View::Nil => out.extend(b"null"),
            View::Userdata(null) if null.data::<Null>().is_some() => out.extend(b"null"),
            View::Boolean => out.extend(value.is_truthy().to_string().bytes()),
            View::Number if let Some(number) = value.number().filter(|number| number.is_finite()) => {
                out.extend(number.is_sign_negative().then_some(b'-'));
                out.extend(format_magnitude(number.abs(), Notation::General, 19, false).bytes());
            }
            View::Number => out.extend(b"null"),
            View::Str(text) if self.null.as_deref() == Some(text.bytes()) => out.extend(b"null"),
            View::Str(text) => write_text(out, text.bytes()),
            View::Table(_) if depth >= self.max_depth => return Err(vm.error("encoder stack overflow")),
            View::Table(table) => self.write_table(vm, out, table, depth + 1)?,
            View::Closure(_) | View::Native(_) => return Err(vm.error("Cannot encode type 6")),
            View::Userdata(_) => return Err(vm.error("Cannot encode type 7")),
            View::Thread(_) => return Err(vm.error("Cannot encode type 8")),
        }
        Ok(())
    }

    /// A table is an array if all its keys are positive numbers. Holes are nulls.
    fn write_table(&self, vm: &mut Vm, out: &mut Vec<u8>, table: Gc<Table>, depth: usize) -> Res<()> {
        // The functions among the values may change the table, or drop it.
        let keys = Vec::from_iter(table.entries().map(|(key, _)| key));
        let _kept: [Root; 2] = [table, vm.heap.list(&keys)].map(|table| vm.root(table));
        let place = |key: &Value| key.number().map(|key| key as i64).filter(|&key| key > 0);
        let length = keys.iter().try_fold(0, |length, key| Some(place(key)?.max(length)));
        out.push(if length.is_some() { b'[' } else { b'{' });
        for place in 0..length.unwrap_or(keys.len() as i64) {
            out.extend((place > 0).then_some(b','));
            let key = if length.is_some() { (place + 1).into() } else { keys[place as usize] };
            if length.is_none() {
                self.write_key(vm, out, key)?;
            }
            self.write(vm, out, table.get(key), depth)?;
        }
        out.push(if length.is_some() { b']' } else { b'}' });
        Ok(())
    }

    fn write_key(&self, vm: &mut Vm, out: &mut Vec<u8>, key: Value) -> Res<()> {
        match key.view() {
            View::Number => {
                out.push(b'"');
                crate::number::write(out, key.as_float());
                out.push(b'"');
            }
            View::Table(_) => return Err(vm.error("Cannot encode type 5")),
            _ => self.write(vm, out, key, 0)?,
        }
        out.push(b':');
        Ok(())
    }
}

fn write_text(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for &byte in text {
        match ESCAPES.iter().find(|escape| escape.0 == byte) {
            Some(&(_, letter)) => out.extend([b'\\', letter]),
            None if byte < b' ' => out.extend(format!("\\u{byte:04x}").bytes()),
            None if matches!(byte, b'"' | b'\\') => out.extend([b'\\', byte]),
            None => out.push(byte),
        }
    }
    out.push(b'"');
}

pub(super) fn whole(vm: &mut Vm) -> Res<usize> {
    let text = Options::read(vm)?.encode(vm, vm.arg(1))?;
    vm.give_string(text)
}

pub(super) fn encoder(vm: &mut Vm) -> Res<usize> {
    let options = Some(Options::read(vm)?);
    let encoder = vm.new_object("JsonEncoder", Encoder { options, unread: VecDeque::new() });
    vm.attach(encoder, vm.arg(1));
    vm.give(encoder)
}

pub(super) fn read(vm: &mut Vm) -> Res<usize> {
    let this: Gc<Userdata> = vm.userdata_arg::<Encoder>(1, "sjson.encoder")?;
    let options = this.held::<Encoder>().options.take();
    if let Some(options) = options {
        let text = options.encode(vm, this.attached())?;
        this.held::<Encoder>().unread = text.into();
    }
    let (most, unread) =
        (vm.arg(2).number().map_or(1024, |most| most as usize), &mut this.held::<Encoder>().unread);
    let piece = Vec::from_iter(unread.drain(..most.max(1).min(unread.len())));
    if piece.is_empty() { Ok(0) } else { vm.give_string(piece) }
}
