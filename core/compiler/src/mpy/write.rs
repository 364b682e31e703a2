//! Writing a `.mpy` file.

use ferrule_numbers::{Complex, write_big, write_complex, write_float};

use super::{MAGIC, Tag, VERSION};
use crate::bytecode::{Prelude, write_uint};
use crate::{CodeKind, CompiledModule, Constant, Profile, RawCode, qstr};

/// The module has a function that a `.mpy` file would hold as machine code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{function}` is native, viper or assembler code, which Ferrule cannot write to a .mpy file")]
pub struct NativeCode {
    pub function: String,
}

/// The file for a module that was compiled with `profile`.
pub fn write(module: &CompiledModule, profile: &Profile<'_>) -> Result<Vec<u8>, NativeCode> {
    let mut out = vec![MAGIC, VERSION, 0, profile.small_int_bits];
    write_uint(&mut out, module.qstrs.len() as u32);
    write_uint(&mut out, module.constants.len() as u32);
    for text in &module.qstrs {
        if let Some(number) = qstr::static_number(text) {
            write_uint(&mut out, number << 1 | 1);
        } else {
            write_uint(&mut out, (text.len() as u32) << 1);
            out.extend_from_slice(text);
            out.push(0);
        }
    }
    module.constants.iter().for_each(|constant| write_constant(&mut out, constant, profile));
    write_code(&mut out, &module.root).map_err(|native| {
        let name =
            Prelude::decode(&native.bytecode).ok().and_then(|(it, _)| module.qstrs.get(it.name as usize));
        NativeCode {
            function: name.map(|name| String::from_utf8_lossy(name).into_owned()).unwrap_or_default(),
        }
    })?;
    Ok(out)
}

fn write_constant(out: &mut Vec<u8>, constant: &Constant, profile: &Profile<'_>) {
    let mut number = Vec::new();
    let tag = match constant {
        Constant::None => return out.push(Tag::None as u8),
        Constant::Bool(value) => return out.push(if *value { Tag::True } else { Tag::False } as u8),
        Constant::Ellipsis => return out.push(Tag::Ellipsis as u8),
        Constant::Str(text) | Constant::Bytes(text) => {
            write_sized(out, if matches!(constant, Constant::Str(_)) { Tag::Str } else { Tag::Bytes }, text);
            return out.push(0);
        }
        Constant::Tuple(items) => {
            out.push(Tag::Tuple as u8);
            write_uint(out, items.len() as u32);
            return items.iter().for_each(|item| write_constant(out, item, profile));
        }
        Constant::Int(value) => {
            write_big(&mut number, value);
            Tag::Int
        }
        Constant::Float(value) => {
            write_float(&mut number, *value, profile.float);
            Tag::Float
        }
        Constant::Complex(re, im) => {
            write_complex(&mut number, Complex::new(*re, *im), profile.float);
            Tag::Complex
        }
    };
    write_sized(out, tag, &number);
}

fn write_sized(out: &mut Vec<u8>, tag: Tag, bytes: &[u8]) {
    out.push(tag as u8);
    write_uint(out, bytes.len() as u32);
    out.extend_from_slice(bytes);
}

/// Fails with the first code that is not bytecode.
fn write_code<'a>(out: &mut Vec<u8>, code: &'a RawCode) -> Result<(), &'a RawCode> {
    if code.kind != CodeKind::Bytecode {
        return Err(code);
    }
    write_uint(out, (code.bytecode.len() as u32) << 3 | u32::from(!code.children.is_empty()) << 2);
    out.extend_from_slice(&code.bytecode);
    if !code.children.is_empty() {
        write_uint(out, code.children.len() as u32);
    }
    code.children.iter().try_for_each(|child| write_code(out, child))
}
