//! Places where names have a meaning of their own: PIO programs, viper functions and manifests.
//!
//! Assembler bodies need nothing here: the compiler evaluates no name in them.

use ferrule_compiler::CodeKind;
use ferrule_compiler::scope::{Occurrence, ScopeKind};

use crate::code::Code;

/// The only globals while `rp2.asm_pio` runs a program's function.
#[rustfmt::skip]
pub const PIO_NAMES: &[&str] = &[
    "wrap_target", "wrap", "label", "word", "nop", "jmp", "wait", "in_", "out", "push", "pull", "mov",
    "irq", "set", "gpio", "pins", "x", "y", "null", "pindirs", "pc", "status", "isr", "osr", "exec",
    "invert", "reverse", "not_x", "x_dec", "not_y", "y_dec", "x_not_y", "pin", "not_osre", "noblock",
    "block", "iffull", "ifempty", "clear", "rel",
];

const VIPER_CASTS: &[&str] = &["uint", "ptr", "ptr8", "ptr16", "ptr32"];

/// What the firmware's build gives a manifest, which runs on the computer and not on the board.
#[rustfmt::skip]
const MANIFEST_NAMES: &[&str] = &[
    "metadata", "include", "require", "add_library", "package", "module", "c_module", "options", "freeze",
    "freeze_as_str", "freeze_as_mpy", "freeze_mpy",
];

pub fn is_manifest_word(code: &Code<'_>, name: &str) -> bool {
    MANIFEST_NAMES.contains(&name) && code.file_name().is_some_and(|file| file.contains("manifest"))
}

/// For each scope, whether it is a PIO program or is inside one.
pub fn pio_scopes(code: &Code<'_>) -> Vec<bool> {
    let mut in_program: Vec<bool> = Vec::new();
    for (_, scope) in code.scopes.iter() {
        let is_program = matches!(scope.kind, ScopeKind::Function(it) if code.has_decorator(&it, "asm_pio"));
        in_program.push(is_program || scope.parent.is_some_and(|parent| in_program[parent.index()]));
    }
    in_program
}

pub fn is_pio_word(code: &Code<'_>, occurrence: &Occurrence) -> bool {
    PIO_NAMES.contains(&code.tree.text(occurrence.name)) && pio_scopes(code)[occurrence.scope.index()]
}

pub fn is_viper_cast(code: &Code<'_>, occurrence: &Occurrence) -> bool {
    code.scopes[occurrence.scope].code == CodeKind::Viper
        && VIPER_CASTS.contains(&code.tree.text(occurrence.name))
}
