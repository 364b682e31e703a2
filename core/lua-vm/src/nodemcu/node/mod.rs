//! `node`: what both firmwares have of it.

pub(super) mod esp32;
pub(super) mod esp8266;

use ferrule_machine::OpenMode;

use super::events::{HIGH, LOW, MEDIUM};
use super::modules::Module;
use super::{Shutdown, file};
use crate::value::Value;
use crate::vm::{Res, Vm};

const FLASH_BYTES: u32 = 4 << 20;
const FLASH_ID: u32 = 0x16_40ef;
const ON_MEMORY_LIMIT: i32 = 2;

pub(super) const COMMON: &[Module] = &[
    Module {
        path: "node",
        functions: &[
            ("heap", heap),
            ("restart", restart),
            ("setonerror", set_on_error),
            ("compile", compile),
            ("stripdebug", strip_debug),
            // The simulated SDK has no messages.
            ("osprint", |_| Ok(0)),
        ],
        constants: &[],
    },
    Module {
        path: "node.task",
        functions: &[("post", post)],
        constants: &[
            ("LOW_PRIORITY", LOW as i32),
            ("MEDIUM_PRIORITY", MEDIUM as i32),
            ("HIGH_PRIORITY", HIGH as i32),
        ],
    },
    Module {
        path: "node.egc",
        functions: &[("setmode", set_collector_mode)],
        constants: &[
            ("NOT_ACTIVE", 0),
            ("ON_ALLOC_FAILURE", 1),
            ("ON_MEM_LIMIT", ON_MEMORY_LIMIT),
            ("ALWAYS", 4),
        ],
    },
    Module {
        path: "node.LFS",
        // The store is empty, which is what programs that can do without it look for.
        functions: &[("get", |vm| vm.give(Value::NIL)), ("list", |vm| vm.give(Value::NIL))],
        constants: &[],
    },
    Module { path: "node", functions: &[("flashindex", |vm| vm.give(Value::NIL))], constants: &[] },
];

/// The firmware's collector keeps close behind a program, so garbage does not count.
fn heap(vm: &mut Vm) -> Res<usize> {
    vm.collect()?;
    let (used, total) = vm.heap_use();
    vm.give(total.saturating_sub(used))
}

fn restart(vm: &mut Vm) -> Res<usize> {
    vm.shut_down(Shutdown::Restart, !vm.is_esp8266())
}

fn set_on_error(vm: &mut Vm) -> Res<usize> {
    vm.firmware.on_error = vm.arg(1).is_function().then(|| vm.root(vm.arg(1)));
    Ok(0)
}

fn post(vm: &mut Vm) -> Res<usize> {
    let (priority, argument) = if vm.arg(1).is_number() { (vm.int_arg(1)? as usize, 2) } else { (MEDIUM, 1) };
    vm.require(priority <= HIGH, 1, "invalid  priority")?;
    let function = vm.function_arg(argument)?;
    let lengths = if vm.is_esp8266() { esp8266::QUEUE_LENGTHS } else { esp32::QUEUE_LENGTHS };
    if vm.firmware.events.tasks[priority].len() >= lengths[priority] {
        return Err(vm.error("Task queue overflow. Task not posted"));
    }
    vm.post(priority, function, &[priority.into()]);
    Ok(0)
}

/// The simulated collector always runs before memory is found to be short, so every mode gives the same.
fn set_collector_mode(vm: &mut Vm) -> Res<usize> {
    let (mode, limit) = (vm.int_arg(1)?, vm.int_or(2, 0)?);
    vm.require((0..8).contains(&mode), 1, "invalid mode")?;
    vm.require(mode & ON_MEMORY_LIMIT == 0 || limit != 0, 1, "limit must be non-zero").map(|()| 0)
}

/// Code keeps its lines and names, for the sake of tracebacks. So the level stays 1, and no bytes are saved.
fn strip_debug(vm: &mut Vm) -> Res<usize> {
    let level = vm.int_or(1, 1)?;
    vm.require((1..=3).contains(&level), 1, "Invalid strip level")?;
    vm.give(i32::from(vm.arg(2).is_nil()))
}

fn compile(vm: &mut Vm) -> Res<usize> {
    let name = file::name(vm, 1)?;
    let stem = name.strip_suffix(".lua").ok_or_else(|| vm.error("not a .lua file"))?;
    let source = vm
        .with_files(|files| files.read_whole(&name))
        .map_err(|_| vm.error(format!("cannot open {name}")))?;
    let chunk_name = format!("@{name}");
    let proto = ferrule_lua::compile(ferrule_lua::skip_shebang(&source), chunk_name.as_bytes());
    let chunk =
        ferrule_lua::chunk::write(&proto.map_err(|error| vm.error(error.message(chunk_name.as_bytes())))?);
    let mode = OpenMode { write: true, create: true, truncate: true, ..OpenMode::default() };
    let written = vm.with_files(|files| {
        let file = files.open(&format!("{stem}.lc"), mode).map_err(|_| "cannot open/write to file")?;
        files.write(file, &chunk).and(files.close(file)).map_err(|_| "writing to file failed")
    });
    written.map(|()| 0).map_err(|message| vm.error(message))
}

/// The groups of `node.info` that do not depend on the chip.
fn info_group(vm: &mut Vm, group: &str, major_version: i32) -> Value {
    let (no_text, zero) = (vm.string(""), Value::from(0));
    match group {
        "lfs" => vm.record(["lfs_mapped", "lfs_base", "lfs_size", "lfs_used"].map(|key| (key, zero))),
        "sw_version" => {
            let numbers = [
                ("node_version_major", major_version.into()),
                ("node_version_minor", zero),
                ("node_version_revision", zero),
            ];
            let texts =
                ["git_branch", "git_commit_id", "git_release", "git_commit_dts"].map(|key| (key, no_text));
            vm.record(numbers.into_iter().chain(texts))
        }
        _ => {
            let (modules, number_type) = (vm.string(super::modules::names(vm).join(",")), vm.string("float"));
            vm.record([
                ("ssl", Value::FALSE),
                ("lfs_size", zero),
                ("modules", modules),
                ("number_type", number_type),
            ])
        }
    }
}
