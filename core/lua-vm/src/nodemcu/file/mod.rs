//! `file`, over the board's flash.
//!
//! The ESP8266's SPIFFS has no folders, and a name may have slashes. So a name makes the folders that it needs, and
//! a listing has the files of all folders.

pub(super) mod open;

use ferrule_machine::{FileResult, Files, Listed, RunOptions, Stat, Stream};

use super::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

const MAX_NAME_BYTES: usize = 31;
/// Where the ESP8266's filesystem starts in its flash.
const START_ADDRESS: u32 = 1 << 20;

pub(super) const COMMON: &[Module] = &[Module {
    path: "file",
    functions: &[
        ("exists", exists),
        ("remove", remove),
        ("rename", rename),
        ("fsinfo", usage),
        ("format", format),
    ],
    constants: &[],
}];

pub(super) const ESP8266: &[Module] = &[Module {
    path: "file",
    functions: &[
        ("list", list_matching),
        ("stat", stat),
        ("fscfg", |vm| vm.give_each([START_ADDRESS.into(), vm.board.flash_bytes.into()])),
    ],
    constants: &[],
}];

pub(super) const ESP32: &[Module] = &[Module {
    path: "file",
    functions: &[
        ("list", list_folder),
        ("mkdir", |vm| change_folders(vm, "create", |files, path| files.make_folder(path))),
        ("rmdir", |vm| change_folders(vm, "remove", |files, path| files.remove_folder(path))),
    ],
    constants: &[],
}];

/// A board has its script and the files that it names side by side, wherever the project keeps them.
pub(super) fn start_beside_script(vm: &mut Vm, options: &RunOptions) {
    // The search path has the root, the script's folder if that is another, and `lib`.
    let path = match &options.search_path[..] {
        [_, folder, _] if vm.with_files(|files| files.change_folder(folder)).is_ok() => {
            format!("?.lc;/{folder}/?.lua;/?.lua;/lib/?.lua")
        }
        _ => "?.lc;?.lua;lib/?.lua".into(),
    };
    if let Some(package) = vm.field(vm.globals(), "package").table() {
        vm.set_text_field(package, "path", path);
    }
}

pub(super) fn name(vm: &mut Vm, argument: usize) -> Res<String> {
    let bytes = vm.bytes_arg(argument)?;
    let name = bytes.strip_prefix(b"/FLASH/").unwrap_or(bytes);
    let last = name.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let is_valid = !vm.is_esp8266() || last.len() <= MAX_NAME_BYTES && !name.contains(&0);
    vm.require(is_valid, argument, "filename invalid")?;
    Ok(String::from_utf8_lossy(name).into_owned())
}

/// One that cannot be made shows when the file is.
fn make_folders_for(files: &mut dyn Files, name: &str) {
    name.match_indices('/').for_each(|(end, _)| _ = files.make_folder(&name[..end]));
}

fn find(vm: &mut Vm, name: &str) -> Option<Stat> {
    let has_folders = !vm.is_esp8266();
    vm.with_files(|files| files.stat(name)).ok().filter(|stat| has_folders || stat.is_file())
}

fn exists(vm: &mut Vm) -> Res<usize> {
    let name = name(vm, 1)?;
    let exists = find(vm, &name).is_some();
    vm.give(exists)
}

/// The firmware does not say whether it worked.
fn remove(vm: &mut Vm) -> Res<usize> {
    let name = name(vm, 1)?;
    _ = vm.with_files(|files| files.remove_file(&name));
    Ok(0)
}

fn rename(vm: &mut Vm) -> Res<usize> {
    let (from, to) = (name(vm, 1)?, name(vm, 2)?);
    let is_renamed = find(vm, &from).is_some()
        && find(vm, &to).is_none()
        && vm.with_files(|files| {
            make_folders_for(files, &to);
            files.rename(&from, &to).is_ok()
        });
    vm.give(is_renamed)
}

fn usage(vm: &mut Vm) -> Res<usize> {
    let [block, _, all, free, ..] =
        vm.with_files(|files| files.space("")).map_err(|_| vm.error("file system failed"))?;
    vm.give_each([free, all - free, all].map(|blocks| ((blocks * block) as i64).into()))
}

/// Each file's whole name and size. Hidden folders, such as `.git`, would not be copied to a board.
fn all_files(files: &mut dyn Files) -> Vec<(String, u64)> {
    const MAX_DEPTH: usize = MAX_NAME_BYTES / 2;
    let (mut found, mut folders) = (Vec::new(), vec![(String::new(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        for Listed { name, kind, size, .. } in files.list(&folder).unwrap_or_default() {
            if kind == Stat::FILE {
                found.push((format!("{folder}{name}"), size.unwrap_or_default()));
            } else if !name.starts_with('.') && depth < MAX_DEPTH {
                folders.push((format!("{folder}{name}/"), depth + 1));
            }
        }
    }
    found
}

fn format(vm: &mut Vm) -> Res<usize> {
    let erased =
        vm.with_files(|files| all_files(files).iter().try_for_each(|(name, _)| files.remove_file(name)));
    erased.map_err(|_| vm.error("Failed to format file system"))?;
    vm.host.write(Stream::Stdout, b"format done.\n");
    Ok(0)
}

fn give_sizes(vm: &mut Vm, files: impl IntoIterator<Item = (String, u64)>) -> Res<usize> {
    let sizes = vm.heap.table(0, 0);
    files.into_iter().for_each(|(name, size)| vm.set_field(sizes, &name, size as i64));
    vm.give(sizes)
}

fn list_matching(vm: &mut Vm) -> Res<usize> {
    let pattern = vm.optional(1, Vm::string_arg)?;
    let (any_text, key) = (vm.string(""), vm.string("match"));
    let matcher = vm.index(any_text, key)?;
    vm.keep_args(1);
    vm.push(matcher);
    let mut kept = Vec::new();
    for (name, size) in vm.with_files(all_files) {
        let text = vm.string(&name);
        if pattern.map_or(Ok(Value::TRUE), |pattern| vm.call(matcher, &[text, pattern.into()]))?.is_truthy() {
            kept.push((name, size));
        }
    }
    give_sizes(vm, kept)
}

fn list_folder(vm: &mut Vm) -> Res<usize> {
    let folder = vm.arg(1).present().map(|_| name(vm, 1)).transpose()?.unwrap_or_default();
    let Ok(entries) = vm.with_files(|files| files.list(&folder)) else { return Ok(0) };
    give_sizes(vm, entries.into_iter().map(|entry| (entry.name, entry.size.unwrap_or_default())))
}

/// SPIFFS has no times or attributes.
fn stat(vm: &mut Vm) -> Res<usize> {
    let name = name(vm, 1)?;
    let Some(stat) = find(vm, &name) else { return vm.give(Value::NIL) };
    let time = [("year", 1970), ("mon", 1), ("day", 1), ("hour", 0), ("min", 0), ("sec", 0)];
    let (time, name) = (vm.record(time.map(|(key, number)| (key, number.into()))), vm.string(name));
    let flags = ["is_dir", "is_rdonly", "is_hidden", "is_sys", "is_arch"].map(|key| (key, Value::FALSE));
    let facts = [("size", (stat.size as i64).into()), ("name", name)].into_iter().chain(flags);
    let stat = vm.record(facts.chain([("time", time)]));
    vm.give(stat)
}

fn change_folders(vm: &mut Vm, verb: &str, change: fn(&mut dyn Files, &str) -> FileResult) -> Res<usize> {
    let name = name(vm, 1)?;
    match vm.with_files(|files| change(files, &name)) {
        Ok(()) => Ok(0),
        Err(errno) => Err(vm.error(format!("failed to {verb} directory '{name}'; code {}", errno.0))),
    }
}
