//! JSON to tables.

use super::parser::{Event, Parser};
use super::{max_depth, option};
use crate::heap::{Gc, Userdata};
use crate::table::Table;
use crate::value::Value;
use crate::vm::{Res, Root, Vm};

/// Its builder is away while it writes, and gone after a fault.
type Decoder = Option<Builder>;

struct Builder {
    parser: Parser,
    null: Root,
    metatable: Root,
    /// A list for the outermost value, then the tables that are open, each with the count of its items.
    open: Vec<(Root, i64)>,
    key: Option<Vec<u8>>,
    /// The keys that lead to the innermost table, for the metatable's `checkpath`.
    path: Root,
}

impl Builder {
    fn new(vm: &mut Vm, options: usize) -> Res<Self> {
        let parser = Parser::new(max_depth(vm, options)?);
        let null = option(vm, options, "null")?.unwrap_or_else(|| super::null(vm));
        let null = vm.root(null);
        let metatable = option(vm, options, "metatable")?;
        let [outer, path] = [(); 2].map(|()| Value::from(vm.heap.table(0, 0)));
        let [metatable, outer, path] = [metatable.into(), outer, path].map(|value| vm.root(value));
        Ok(Self { parser, null, metatable, open: vec![(outer, 0)], key: None, path })
    }

    fn result(&self) -> Option<Value> {
        Some(self.open.first()?.0.get().table()?.get_item(1)).filter(|_| self.parser.is_complete)
    }

    fn write(&mut self, vm: &mut Vm, text: &[u8]) -> Res<()> {
        let mut events = Vec::new();
        for &byte in text {
            self.parser
                .push(byte, &mut events)
                .map_err(|fault| vm.error(format!("JSON parse error: {fault}")))?;
            events.drain(..).try_for_each(|event| self.take(vm, event))?;
        }
        Ok(())
    }

    fn take(&mut self, vm: &mut Vm, event: Event) -> Res<()> {
        let value = match event {
            Event::Open => return self.open_table(vm),
            Event::Close => {
                self.open.pop();
                self.set_path(vm, Value::NIL);
                return Ok(());
            }
            Event::Key(key) => {
                self.key = Some(key);
                return Ok(());
            }
            Event::Text(text) => vm.string(text),
            Event::Number(number) => number.into(),
            Event::Boolean(truth) => truth.into(),
            Event::Null => self.null.get(),
        };
        let (parent, key) = self.next_place(vm);
        vm.assign(parent, key, value)
    }

    fn next_place(&mut self, vm: &mut Vm) -> (Value, Value) {
        let (parent, count) = self.open.last_mut().expect("the parser closes no more than it opens");
        *count += 1;
        (parent.get(), self.key.take().map_or((*count).into(), |key| vm.string(key)))
    }

    fn set_path(&self, vm: &mut Vm, key: Value) {
        if let (Some(path), depth @ 1..) = (self.path.get().table(), self.open.len() - 1) {
            path.set(&mut vm.heap, depth.into(), key);
        }
    }

    fn open_table(&mut self, vm: &mut Vm) -> Res<()> {
        let (table, metatable): (Gc<Table>, _) = (vm.heap.table(0, 0), self.metatable.get().table());
        table.metatable.set(metatable);
        let (parent, key) = self.next_place(vm);
        self.set_path(vm, key);
        self.open.push((vm.root(table), 0));
        let key = vm.root(key);
        let check = metatable.and_then(|metatable| vm.field(metatable, "checkpath").present());
        let is_wanted = check.map(|check| vm.call(check, &[table.into(), self.path.get()])).transpose()?;
        if is_wanted.is_none_or(Value::is_truthy) {
            vm.assign(parent, key.get(), table.into())
        } else {
            Ok(())
        }
    }
}

pub(super) fn whole(vm: &mut Vm) -> Res<usize> {
    let (text, mut builder) = (vm.bytes_arg(1)?, Builder::new(vm, 2)?);
    builder.write(vm, text)?;
    let result = builder.result().ok_or_else(|| vm.error("Incomplete JSON object passed to sjson.decode"))?;
    vm.give(result)
}

pub(super) fn decoder(vm: &mut Vm) -> Res<usize> {
    let builder = Builder::new(vm, 1)?;
    let decoder = vm.new_object::<Decoder>("JsonDecoder", Some(builder));
    vm.give(decoder)
}

fn this(vm: &mut Vm) -> Res<Gc<Userdata>> {
    vm.userdata_arg::<Decoder>(1, "sjson.decoder")
}

pub(super) fn write(vm: &mut Vm) -> Res<usize> {
    let (this, text) = (this(vm)?, vm.bytes_arg(2)?);
    let builder = this.held::<Decoder>().take();
    let mut builder = builder.ok_or_else(|| vm.error("JSON parse error: previous call"))?;
    builder.write(vm, text)?;
    let result = builder.result();
    *this.held() = Some(builder);
    vm.give_each(result)
}

pub(super) fn result(vm: &mut Vm) -> Res<usize> {
    let result = this(vm)?.held::<Decoder>().as_ref().and_then(Builder::result);
    let result = result.ok_or_else(|| vm.error("decode not complete"))?;
    vm.give(result)
}
