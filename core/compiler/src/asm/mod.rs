//! The inline assemblers. Thumb is assembled to machine code; Xtensa and RISC-V are only checked.

mod body;
mod operand;
mod pass;
mod rv32;
mod thumb;
mod thumb_forms;
mod xtensa;

pub(crate) use body::Body;
use ferrule_syntax::DeviceError;
use ferrule_syntax::ast::{Param, ParamKind};
use pass::Pass;

use crate::CompileError;
use crate::bytecode::LineStart;
use crate::scope::{ScopeId, ScopeKind};
use crate::unit::Unit;
use crate::viper::Type;

const MAX_ARGUMENTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assembler {
    Thumb(ThumbLevel),
    /// `windowed` is the ESP32's way to call functions.
    Xtensa {
        windowed: bool,
    },
    Rv32,
}

/// Each has all the instructions of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ThumbLevel {
    V6M,
    V7M,
    V7MWithFloat,
}

/// One way to write an instruction. A name may have several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mnemonic {
    pub name: String,
    /// What each operand may be, such as `r0-r7`, `0..255` or `label`.
    pub operands: Vec<String>,
}

impl Mnemonic {
    fn of_rows<F>(rows: &[Row<F>], describe: impl Fn(&F) -> String) -> Vec<Self> {
        let forms = rows.iter().flat_map(|&(names, fields, _)| names.split(' ').map(move |it| (it, fields)));
        forms
            .map(|(name, it)| Self { name: name.into(), operands: it.iter().map(&describe).collect() })
            .collect()
    }
}

impl std::fmt::Display for Mnemonic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}({})", self.name, self.operands.join(", "))
    }
}

/// An `asm_thumb` function, with the code that saves and restores registers around its body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineCode {
    pub bytes: Vec<u8>,
    pub level: ThumbLevel,
    /// They are passed in `r0` and up.
    pub arguments: u8,
    /// What `r0` holds at the end: an `Object`, `Bool`, `Int` or `Uint`.
    pub returns: Type,
    /// Where the bytes of each statement start. The added code has the line of `def`.
    pub lines: Vec<LineStart>,
}

impl Assembler {
    /// For a processor as mpy-cross's `-march` names it.
    pub fn for_arch(arch: &str) -> Option<Self> {
        Some(match arch {
            "armv6" | "armv6m" => Self::Thumb(ThumbLevel::V6M),
            "armv7m" | "armv7em" => Self::Thumb(ThumbLevel::V7M),
            "armv7emsp" | "armv7emdp" => Self::Thumb(ThumbLevel::V7MWithFloat),
            "xtensa" => Self::Xtensa { windowed: false },
            "xtensawin" => Self::Xtensa { windowed: true },
            "rv32imc" => Self::Rv32,
            _ => return None,
        })
    }

    /// What follows `@micropython.`
    pub fn decorator(self) -> &'static str {
        match self {
            Self::Thumb(_) => "asm_thumb",
            Self::Xtensa { .. } => "asm_xtensa",
            Self::Rv32 => "asm_rv32",
        }
    }

    /// The instructions that this processor has, and then `label`, `align` and `data`.
    pub fn mnemonics(self) -> Vec<Mnemonic> {
        let mut mnemonics = match self {
            Self::Thumb(level) => thumb::mnemonics(level),
            Self::Xtensa { .. } => xtensa::mnemonics(),
            Self::Rv32 => rv32::mnemonics(),
        };
        let directives: [(_, &[_]); 3] =
            [("label", &["name"]), ("align", &["bytes"]), ("data", &["bytes", "value", "…"])];
        mnemonics.extend(directives.map(|(name, operands)| Mnemonic {
            name: name.to_owned(),
            operands: operands.iter().map(|&operand| operand.to_owned()).collect(),
        }));
        mnemonics
    }

    pub fn registers(self) -> Vec<String> {
        match self {
            Self::Thumb(level) => thumb::registers(level),
            Self::Xtensa { .. } => xtensa::registers(),
            Self::Rv32 => rv32::registers(),
        }
    }

    /// The registers that hold the arguments, and so must name the parameters.
    pub fn parameters(self) -> [&'static str; MAX_ARGUMENTS] {
        match self {
            Self::Thumb(_) => ["r0", "r1", "r2", "r3"],
            Self::Xtensa { .. } => ["a2", "a3", "a4", "a5"],
            Self::Rv32 => ["a0", "a1", "a2", "a3"],
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Thumb(_) => "Thumb",
            Self::Xtensa { .. } => "Xtensa",
            Self::Rv32 => "RV32",
        }
    }

    fn wrong_parameter(self, unit: &Unit<'_>, params: &[Param]) -> Option<CompileError> {
        let registers @ [first, .., last] = self.parameters();
        let (param, text, message) = if let Some(extra) = params.get(MAX_ARGUMENTS) {
            let word = if self == Self::Rv32 { "for" } else { "to" };
            let text = format!("can only have up to 4 parameters {word} {} assembly", self.title());
            (extra, text, "an assembler function takes at most 4 arguments: pass an array".to_owned())
        } else {
            let (param, register) = params.iter().zip(registers).find(|&(param, register)| {
                let bare =
                    param.kind == ParamKind::Plain && param.annotation.is_none() && param.default.is_none();
                let name = param.name.filter(|_| bare).map_or("", |it| unit.tree.text(it.name));
                name != register && (self != Self::Rv32 || rv32::register(name) != rv32::register(register))
            })?;
            let text = format!("parameters must be registers in sequence {first} to {last}");
            (param, text, format!("this parameter must be just `{register}`, the register that holds it"))
        };
        Some(CompileError::new(param.range, message, Some(DeviceError::syntax(text, 0))))
    }
}

/// A function's code if it is Thumb, and its errors but for those of the scope pass.
/// The error at which the board would stop has its `device`.
pub(crate) fn assemble(unit: &Unit<'_>, id: ScopeId) -> (Option<MachineCode>, Vec<CompileError>) {
    let (ScopeKind::Function(function), Some(assembler)) = (unit.scopes[id].kind, unit.profile.assembler())
    else {
        return (None, Vec::new());
    };
    let body = Body::read(unit.tree, unit.folded, &function);
    let mut pass = Pass::run(assembler, &body, function.line, None);
    if pass.has_sizes() && body.errors.is_empty() {
        pass = Pass::run(assembler, &body, function.line, Some(pass));
    }
    let mut errors = pass.take_errors();
    if let Some(mut error) = assembler.wrong_parameter(unit, &unit.tree[function.params]) {
        error.device.iter_mut().for_each(|device| device.line = function.line);
        errors.iter_mut().for_each(|later| later.device = None);
        errors.push(error);
    }
    for device in errors.iter_mut().filter_map(|error| error.device.as_mut()).filter(|it| it.line != 0) {
        unit.place(device, id, device.line);
    }
    let Assembler::Thumb(level) = assembler else { return (None, errors) };
    let arguments = function.params.len() as u8;
    let code = MachineCode { bytes: pass.bytes, level, arguments, returns: body.returns, lines: pass.lines };
    (Some(code), errors)
}

/// Instructions that are only checked: their names with spaces between, their operands and their size.
type Row<F> = (&'static str, &'static [F], usize);

fn find_row<F>(rows: &[Row<F>], name: &str) -> Option<(&'static [F], usize)> {
    rows.iter().find(|row| row.0.split(' ').any(|it| it == name)).map(|&(_, fields, size)| (fields, size))
}

/// The number in a name such as `r12`, if it is below `count` and written in the usual way.
fn numbered(name: &str, prefix: char, count: u32) -> Option<u32> {
    let digits = name.strip_prefix(prefix)?;
    digits.parse().ok().filter(|&number| number < count && (digits == "0" || !digits.starts_with('0')))
}

fn numbered_names(prefix: char, count: u32) -> impl Iterator<Item = String> {
    (0..count).map(move |number| format!("{prefix}{number}"))
}
