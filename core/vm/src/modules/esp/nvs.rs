//! `esp32.NVS`: numbers and bytes by name, which outlast a reset.

use ferrule_machine::Stored;

use crate::modules::machine::ports::EspError;
use crate::native::Member;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const NAMESPACE: u8 = 1;

const NOT_FOUND: EspError = EspError(0x1102, "ESP_ERR_NVS_NOT_FOUND");
const NO_SPACE: EspError = EspError(0x1105, "ESP_ERR_NVS_NOT_ENOUGH_SPACE");
const KEY_TOO_LONG: EspError = EspError(0x1109, "ESP_ERR_NVS_KEY_TOO_LONG");
const INVALID_LENGTH: EspError = EspError(0x110c, "ESP_ERR_NVS_INVALID_LENGTH");

const MAX_KEY_BYTES: u32 = 15;
/// The partition has six pages of these, and keeps one free.
const ENTRIES: usize = 5 * 126;
const ENTRY_BYTES: usize = 32;

pub(crate) const NVS: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        let name = args.only_positional(vm, 1..=1)?[0];
        to_name(vm, name)?;
        vm.new_object([types::NVS, name])
    }),
    print: Some(|_, out, _, _| {
        out.extend_from_slice(b"<NVS namespace>");
        Ok(())
    }),
    members: &[&[
        Member::function(q!(get_i32), 2..=2, |vm, args| match load(vm, args)? {
            Some(Stored::Number(number)) => vm.new_int(number.into()),
            _ => Err(vm.esp_error(NOT_FOUND)),
        }),
        Member::function(q!(set_i32), 3..=3, |vm, args| {
            vm.to_int(args[2]).and_then(|number| store(vm, args, Stored::Number(number)))
        }),
        Member::function(q!(get_blob), 3..=3, |vm, args| match (load(vm, args)?, vm.to_writable(args[2])?) {
            (Some(Stored::Bytes(bytes)), target) if bytes.len() <= target.len as usize => {
                vm.mem.write_bytes(target.address, &bytes);
                Ok(Value::small(bytes.len() as i32))
            }
            (Some(Stored::Bytes(_)), _) => Err(vm.esp_error(INVALID_LENGTH)),
            _ => Err(vm.esp_error(NOT_FOUND)),
        }),
        Member::function(q!(set_blob), 3..=3, |vm, args| {
            vm.to_sent_bytes(args[2]).and_then(|bytes| store(vm, args, Stored::Bytes(bytes)))
        }),
        Member::function(q!(erase_key), 2..=2, |vm, args| {
            let key = to_key(vm, args)?;
            vm.machine
                .retained
                .storage
                .remove(&key)
                .map(|_| Value::NONE)
                .ok_or_else(|| vm.esp_error(NOT_FOUND))
        }),
        // As on the board, each change is already written.
        Member::function(q!(commit), 1..=1, |_, _| Ok(Value::NONE)),
    ]],
    ..TypeDef::named(q!(NVS))
};

fn to_name(vm: &mut Vm, name: Value) -> Res<Vec<u8>> {
    let name = vm.to_text(name)?;
    if name.len > MAX_KEY_BYTES { Err(vm.esp_error(KEY_TOO_LONG)) } else { Ok(vm.mem.bytes(name).to_vec()) }
}

/// Of a method's `self` and `key`.
fn to_key(vm: &mut Vm, args: &[Value]) -> Res<[Vec<u8>; 2]> {
    let namespace = vm.mem.field(vm.native_part(args[0]), NAMESPACE);
    Ok([to_name(vm, namespace)?, to_name(vm, args[1])?])
}

fn load(vm: &mut Vm, args: &[Value]) -> Res<Option<Stored>> {
    to_key(vm, args).map(|key| vm.machine.retained.storage.get(&key).cloned())
}

fn store(vm: &mut Vm, args: &[Value], value: Stored) -> Res {
    let entries = |value: &Stored| match value {
        Stored::Number(_) => 1,
        Stored::Bytes(bytes) => 2 + bytes.len().div_ceil(ENTRY_BYTES),
    };
    let key = to_key(vm, args)?;
    if vm.machine.retained.storage.values().chain([&value]).map(entries).sum::<usize>() > ENTRIES {
        return Err(vm.esp_error(NO_SPACE));
    }
    vm.machine.retained.storage.insert(key, value);
    Ok(Value::NONE)
}
