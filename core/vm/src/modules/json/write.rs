//! Values to JSON.

use std::io::Write;

use crate::heap::Span;
use crate::native::Args;
use crate::objects::{list, table, tuple};
use crate::protocol::{Items, Style};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// How much `dump` gathers before it writes to its stream.
const BATCH_BYTES: usize = 4096;

struct Writer<'a> {
    out: &'a mut Vec<u8>,
    stream: Option<Value>,
    item_separator: Span,
    key_separator: Span,
}

pub(super) fn dumps(vm: &mut Vm, args: Args<'_>) -> Res {
    let [item_separator, key_separator] = separators(vm, args.skip(1))?;
    vm.build_text(types::STR, |vm, out| {
        Writer { out, stream: None, item_separator, key_separator }.value(vm, args.positional[0])
    })
}

pub(super) fn dump(vm: &mut Vm, args: Args<'_>) -> Res {
    let [item_separator, key_separator] = separators(vm, args.skip(2))?;
    let (value, stream) = (args.positional[0], args.positional[1]);
    vm.with_scratch(|vm, out| {
        Writer { out, stream: Some(stream), item_separator, key_separator }.value(vm, value)?;
        vm.write_stream(stream, out).map(|()| Value::NONE)
    })
}

fn separators(vm: &mut Vm, args: Args<'_>) -> Res<[Span; 2]> {
    let [pair] = args.parse(vm, [q!(separators)], 0, 0)?;
    let [item, key] =
        pair.given().map_or(Ok([q!(", "), q!(": ")].map(Value::from)), |pair| vm.to_array(pair))?;
    Ok([vm.to_text(item)?, vm.to_text(key)?])
}

impl Writer<'_> {
    fn value(&mut self, vm: &mut Vm, value: Value) -> Res<()> {
        vm.tick()?;
        vm.check_text_size(self.out)?;
        if let Some(stream) = self.stream
            && self.out.len() >= BATCH_BYTES
        {
            vm.keep(value);
            vm.write_stream(stream, self.out)?;
            self.out.clear();
        }
        let has_own_repr = vm.is_class_instance(value) && {
            let lookup = vm.lookup(vm.type_of(value), q!(__repr__));
            lookup.entry.is_some() && !lookup.native_first
        };
        let plain = if has_own_repr { value } else { vm.native_part(value) };
        match vm.type_of(plain) {
            types::NONE => self.out.extend_from_slice(b"null"),
            types::BOOL => self.out.extend_from_slice(if plain == Value::TRUE { b"true" } else { b"false" }),
            types::STR | types::BYTES => print_string(self.out, vm.mem.bytes(vm.text_span(plain))),
            types::LIST => self.inside(vm, plain, |this, vm| this.array(vm, plain, list::items))?,
            types::TUPLE => self.inside(vm, plain, |this, vm| this.array(vm, plain, tuple::items))?,
            types::DICT | types::ORDERED_DICT => self.inside(vm, plain, |this, vm| this.object(vm, plain))?,
            _ => vm.print_directly(self.out, value, Style::Repr)?,
        }
        Ok(())
    }

    fn inside(
        &mut self,
        vm: &mut Vm,
        container: Value,
        write: impl FnOnce(&mut Self, &mut Vm) -> Res<()>,
    ) -> Res<()> {
        vm.scoped(|vm| {
            vm.keep(container);
            vm.nested(|vm| write(self, vm))
        })
    }

    fn array(&mut self, vm: &mut Vm, sequence: Value, items: fn(&Vm, Value) -> Items) -> Res<()> {
        self.out.push(b'[');
        for index in 0.. {
            let Some(item) = items(vm, sequence).get(vm, index) else { break };
            if index > 0 {
                self.out.extend_from_slice(vm.mem.bytes(self.item_separator));
            }
            self.value(vm, item)?;
        }
        self.out.push(b']');
        Ok(())
    }

    fn object(&mut self, vm: &mut Vm, dict: Value) -> Res<()> {
        self.out.push(b'{');
        let (mut place, mut separator) = (0, Span::default());
        while let Some(entry) = table::map(dict).next_entry(vm, &mut place) {
            let (key, value) = (entry.key(vm), entry.value(vm));
            let quote = vm.text_of(key).is_none().then_some(b'"');
            vm.keep(value);
            self.out.extend_from_slice(vm.mem.bytes(separator));
            self.out.extend(quote);
            self.value(vm, key)?;
            self.out.extend(quote);
            self.out.extend_from_slice(vm.mem.bytes(self.key_separator));
            self.value(vm, value)?;
            separator = self.item_separator;
        }
        self.out.push(b'}');
        Ok(())
    }
}

fn print_string(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for &byte in text {
        match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' => out.extend(byte.escape_ascii()),
            ..b' ' => _ = write!(out, "\\u{byte:04x}"),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}
