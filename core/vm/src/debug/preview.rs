//! A value's `repr`, cut short. Only aside: it may run the program's own `__repr__`.

use crate::objects::table;
use crate::protocol::Style;
use crate::types;
use crate::value::{Raised, Value};
use crate::vm::Vm;

/// The polls that one value's own code may take.
const ALLOWANCE: u32 = 300;
const MAX_DEPTH: usize = 20;

pub(super) struct Previewer {
    /// In bytes.
    room: usize,
    allowance: u32,
    out: Vec<u8>,
    /// The containers around the value in hand.
    open: Vec<Value>,
}

impl Previewer {
    pub(super) fn new(room: usize) -> Self {
        Self { room, allowance: ALLOWANCE, out: Vec::new(), open: Vec::new() }
    }

    /// For reading one value.
    pub(super) fn allow(&self, vm: &mut Vm) {
        vm.allow(self.allowance);
    }

    pub(super) fn text(&mut self, vm: &mut Vm, value: Value) -> String {
        self.out.clear();
        self.add(vm, value);
        let mut text = String::from_utf8_lossy(&self.out[..self.out.len().min(self.room + 4)]).into_owned();
        if text.len() > self.room {
            text.truncate(text.floor_char_boundary(self.room));
            text.push('…');
        }
        text
    }

    fn add(&mut self, vm: &mut Vm, value: Value) {
        let of_type = vm.type_of(value);
        let [opening, closing] = match of_type {
            types::LIST => ["[", "]"],
            types::TUPLE if vm.items_of(value).is_some_and(|items| items.len == 1) => ["(", ",)"],
            types::TUPLE => ["(", ")"],
            types::DICT => ["{", "}"],
            types::SET if table::keys(value).len(vm) > 0 => ["{", "}"],
            _ => return self.add_printed(vm, value),
        };
        self.out.extend(opening.bytes());
        if self.open.contains(&value) || self.open.len() == MAX_DEPTH {
            self.out.extend(b"...");
        } else {
            self.open.push(value);
            self.add_items(vm, value, of_type);
            self.open.pop();
        }
        self.out.extend(closing.bytes());
    }

    fn add_items(&mut self, vm: &mut Vm, container: Value, of_type: Value) {
        let mut place = 0;
        for index in 0.. {
            let item = match of_type {
                types::DICT => table::map(container)
                    .next_entry(vm, &mut place)
                    .map(|it| (it.key(vm), Some(it.value(vm)))),
                types::SET => table::keys(container).next_entry(vm, &mut place).map(|it| (it.key(vm), None)),
                _ => vm.items_of(container).and_then(|items| items.get(vm, index)).map(|item| (item, None)),
            };
            let Some((item, value)) = item.filter(|_| self.out.len() <= self.room) else { return };
            self.out.extend(if index > 0 { ", " } else { "" }.bytes());
            self.add(vm, item);
            if let Some(value) = value {
                self.out.extend(b": ");
                self.add(vm, value);
            }
        }
    }

    fn add_printed(&mut self, vm: &mut Vm, value: Value) {
        let start = self.out.len();
        self.allow(vm);
        let Err(raised) = vm.print(&mut self.out, value, Style::Repr) else { return };
        if self.out.len() > self.room {
            return;
        }
        // One that never ends may stand for thousands like it.
        self.allowance = if raised == Raised::HALT { 1 } else { self.allowance };
        self.out.truncate(start);
        let why = if raised == Raised::HALT { "did not finish".into() } else { vm.explain(raised) };
        self.out.extend(format!("<{} object, whose repr failed: {why}>", vm.type_name(value)).bytes());
    }
}
