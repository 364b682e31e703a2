//! The modules `os` and `vfs`.

use std::collections::BTreeMap;

use super::mounts;
use crate::modules::errno::{EINVAL, ENOMEM};
use crate::native::{MANY, Member, Members};
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

const MAX_VARIABLES: usize = 4096;
const MAX_VARIABLE_BYTES: usize = 128 << 10;

#[derive(Clone, Default)]
pub(super) struct State {
    /// What the program set or unset, over the host's environment.
    environment: BTreeMap<String, Option<String>>,
    errno: i32,
    /// Where a simulated board is in its one sequence of random bytes.
    noise: u64,
}

const MOUNTING: &[Member] = &[
    Member::keywords(q!(mount), 0..=MANY, mounts::mount),
    Member::function(q!(umount), 1..=1, mounts::umount),
    Member::constant(q!(VfsPosix), types::VFS_POSIX).only_on(|board| board.hosted),
];

pub(crate) const VFS_MEMBERS: Members = &[MOUNTING];

pub(crate) const MEMBERS: Members = &[
    &[
        Member::constant(q!(sep), Value::qstr(q!("/"))),
        Member::function(q!(chdir), 1..=1, mounts::chdir),
        Member::function(q!(getcwd), 0..=0, mounts::getcwd),
        Member::function(q!(ilistdir), 0..=1, mounts::ilistdir),
        Member::function(q!(listdir), 0..=1, mounts::listdir),
        Member::function(q!(mkdir), 1..=1, mounts::mkdir),
        Member::function(q!(remove), 1..=1, remove),
        Member::function(q!(unlink), 1..=1, remove),
        Member::function(q!(rename), 2..=2, mounts::rename),
        Member::function(q!(rmdir), 1..=1, |vm, args| mounts::forward(vm, args[0], q!(rmdir))),
        Member::function(q!(stat), 1..=1, mounts::stat),
        Member::function(q!(statvfs), 1..=1, mounts::statvfs),
        Member::function(q!(urandom), 1..=1, urandom),
        // The firmware syncs only FAT filesystems.
        Member::function(q!(sync), 0..=0, |_, _| Ok(Value::NONE)).only_on(|board| !board.hosted),
        Member::function(q!(uname), 0..=0, uname).only_on(|board| !board.hosted),
        Member::function(q!(getenv), 1..=2, getenv).only_on(|board| board.hosted),
        Member::function(q!(putenv), 2..=2, set_variable).only_on(|board| board.hosted),
        Member::function(q!(unsetenv), 1..=1, set_variable).only_on(|board| board.hosted),
        Member::function(q!(errno), 0..=1, |vm, args| {
            let Some(&number) = args.first() else { return vm.new_int(vm.modules.files.os.errno.into()) };
            vm.modules.files.os.errno = vm.to_int(number)?;
            Ok(Value::NONE)
        })
        .only_on(|board| board.hosted),
    ],
    MOUNTING,
];

fn remove(vm: &mut Vm, args: &[Value]) -> Res {
    mounts::forward(vm, args[0], q!(remove))
}

fn uname(vm: &mut Vm, _: &[Value]) -> Res {
    const FIELDS: &[Qstr] = &[q!(sysname), q!(nodename), q!(release), q!(version), q!(machine)];
    let texts = [vm.board.platform, vm.board.platform, "1.29.0", "v1.29.0 on Ferrule", vm.board.machine];
    let values = texts.iter().map(|text| vm.new_str(text.as_bytes())).collect::<Res<Vec<_>>>()?;
    vm.new_attr_tuple(FIELDS, &values)
}

/// A simulated board gives the same bytes in every run, from the SplitMix64 generator.
fn urandom(vm: &mut Vm, args: &[Value]) -> Res {
    let count = vm.to_int(args[0])?.try_into().map_err(|_| vm.bare_error(types::VALUE_ERROR))?;
    let bytes = vm.alloc_text(count)?;
    if vm.board.hosted {
        vm.host.fill_random(vm.mem.bytes_mut(bytes)).map_err(|error| vm.errno_error(error.0))?;
    } else {
        let state = &mut vm.modules.files.os.noise;
        for chunk in vm.mem.bytes_mut(bytes).chunks_mut(8) {
            *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            chunk.copy_from_slice(&(mixed ^ mixed >> 31).to_le_bytes()[..chunk.len()]);
        }
    }
    vm.finish_text(types::BYTES, bytes)
}

pub(crate) fn variable(vm: &mut Vm, name: &str) -> Option<String> {
    vm.modules.files.os.environment.get(name).cloned().unwrap_or_else(|| vm.host.variable(name))
}

fn getenv(vm: &mut Vm, args: &[Value]) -> Res {
    let name = vm.to_path(args[0])?;
    match variable(vm, &name) {
        Some(text) => vm.new_str(text.as_bytes()),
        None => Ok(args.get(1).copied().unwrap_or(Value::NONE)),
    }
}

/// Without a value it unsets.
fn set_variable(vm: &mut Vm, args: &[Value]) -> Res {
    let name = vm.to_path(args[0])?;
    let text = args.get(1).map(|&text| vm.to_path(text)).transpose()?;
    let environment = &mut vm.modules.files.os.environment;
    if name.is_empty() || name.contains('=') {
        return Err(vm.errno_error(EINVAL));
    }
    if environment.len() >= MAX_VARIABLES
        || name.len() + text.as_ref().map_or(0, String::len) > MAX_VARIABLE_BYTES
    {
        return Err(vm.errno_error(ENOMEM));
    }
    environment.insert(name, text);
    Ok(Value::NONE)
}
