//! `encoder`: Base64 and hexadecimal.

use ferrule_numbers::base64;

use super::modules::Module;
use crate::vm::{Res, Vm};

pub(super) const COMMON: &[Module] = &[Module {
    path: "encoder",
    functions: &[
        ("toBase64", to_base64),
        ("fromBase64", from_base64),
        ("toHex", to_hex),
        ("fromHex", from_hex),
    ],
    constants: &[],
}];

fn to_base64(vm: &mut Vm) -> Res<usize> {
    let mut text = Vec::new();
    base64::encode(&mut text, vm.bytes_arg(1)?);
    vm.give_string(text)
}

fn from_base64(vm: &mut Vm) -> Res<usize> {
    let (text, mut bytes) = (vm.bytes_arg(1)?, Vec::new());
    let digits = text.strip_suffix(b"==").or(text.strip_suffix(b"=")).unwrap_or(text);
    let is_valid = text.len() % 4 == 0
        && digits.iter().copied().all(base64::is_digit)
        && base64::decode(&mut bytes, text);
    if is_valid { vm.give_string(bytes) } else { Err(vm.error("Invalid base64 string")) }
}

fn to_hex(vm: &mut Vm) -> Res<usize> {
    let text = String::from_iter(vm.bytes_arg(1)?.iter().map(|byte| format!("{byte:02x}")));
    vm.give_string(text)
}

fn from_hex(vm: &mut Vm) -> Res<usize> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let bytes =
        vm.bytes_arg(1)?.chunks(2).map(|pair| Some((digit(&pair[0])? << 4 | digit(pair.get(1)?)?) as u8));
    let bytes = bytes.collect::<Option<Vec<_>>>().ok_or_else(|| vm.error("Invalid hex string"))?;
    vm.give_string(bytes)
}
