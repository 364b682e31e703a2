//! `sjson`.

mod decode;
mod encode;
mod parser;

use super::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

/// Control characters, and the letters that stand for them after a backslash.
const ESCAPES: [(u8, u8); 5] = [(8, b'b'), (b'\t', b't'), (b'\n', b'n'), (12, b'f'), (b'\r', b'r')];

pub(super) const COMMON: &[Module] = &[
    Module {
        path: "sjson",
        functions: &[
            ("encode", encode::whole),
            ("encoder", encode::encoder),
            ("decode", decode::whole),
            ("decoder", decode::decoder),
        ],
        constants: &[],
    },
    Module { path: "JsonEncoder", functions: &[("read", encode::read)], constants: &[] },
    Module {
        path: "JsonDecoder",
        functions: &[("write", decode::write), ("result", decode::result)],
        constants: &[],
    },
];

/// What null decodes to. The manual calls it `sjson.NULL`, but the firmware has no such field.
struct Null;

fn null(vm: &mut Vm) -> Value {
    let null = vm.firmware.json_null.take().unwrap_or_else(|| {
        let null = vm.userdata(Null, None);
        vm.root(null)
    });
    vm.firmware.json_null.insert(null).get()
}

/// `None` if the argument is no table of options.
fn option(vm: &mut Vm, argument: usize, name: &str) -> Res<Option<Value>> {
    vm.arg(argument).table().map(|_| vm.field_of(argument, name)).transpose()
}

fn max_depth(vm: &mut Vm, argument: usize) -> Res<usize> {
    let depth = option(vm, argument, "depth")?.and_then(Value::number).filter(|&depth| depth != 0.0);
    Ok(depth.map_or(20, |depth| (depth as usize).clamp(4, 1000)))
}
