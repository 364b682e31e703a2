//! The `platform` module. It names Ferrule where the firmware names its SDK and its compiler.

use crate::native::{MANY, Member, Members};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::keywords(q!(platform), 0..=MANY, |vm, _| {
        let system = if vm.board.hosted { "Linux" } else { "MicroPython" };
        let processor = match vm.board.native_arch {
            arch if arch.starts_with("arm") => "arm",
            arch if arch.starts_with("xtensa") => "xtensa",
            arch if arch.starts_with("rv") => "riscv",
            arch => arch,
        };
        vm.new_str(format!("{system}-1.29.0-{processor}-Ferrule-with-{}", c_library(vm)).as_bytes())
    }),
    Member::function(q!(python_compiler), 0..=0, |vm, _| vm.new_str(b"Ferrule")),
    Member::keywords(q!(libc_ver), 0..=MANY, |vm, _| {
        let name = vm.new_str(c_library(vm).as_bytes())?;
        vm.new_pair(name, q!("").into())
    }),
]];

fn c_library(vm: &Vm) -> &'static str {
    if vm.board.hosted { "glibc" } else { "newlib" }
}
