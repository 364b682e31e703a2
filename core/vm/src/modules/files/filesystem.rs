//! The object for the board's own filesystem: `VfsLfs2` on the flash, or `VfsPosix` on the desktop port.

use ferrule_machine::{Errno, FileResult, Files};

use super::Resource;
use super::file::{self, Source};
use crate::modules::errno::EPERM;
use crate::native::{Args, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// A str that goes before absolute paths, or null.
const ROOT: u8 = 1;
const IS_READ_ONLY: u8 = 2;

/// The field of a listing that holds the path, whose type its names take.
const PATH: u8 = 1;
const LISTING_BYTES: usize = 80;

pub(crate) const FLASH: TypeDef = TypeDef { members: &[METHODS], ..TypeDef::named(q!(VfsLfs2)) };
pub(crate) const POSIX: TypeDef = TypeDef { name: q!(VfsPosix), construct: Some(construct), ..FLASH };
pub(crate) const LISTING: TypeDef = TypeDef { next: Some(next_listed), ..TypeDef::named(q!(iterator)) };

const METHODS: &[Member] = &[
    Member::function(q!(mount), 3..=3, |vm, args| {
        if vm.truth(args[1])? {
            vm.mem.set_field(vm.native_part(args[0]), IS_READ_ONLY, Value::TRUE);
        }
        if vm.board.hosted && vm.truth(args[2])? { Err(vm.errno_error(EPERM)) } else { Ok(Value::NONE) }
    }),
    Member::function(q!(umount), 1..=1, |_, _| Ok(Value::NONE)),
    Member::function(q!(open), 3..=3, |vm, args| {
        let source = match args[1].as_small() {
            Some(number) if vm.board.hosted => Source::Number(number as u32),
            _ => Source::Path(path_argument(vm, args[0], args[1])?),
        };
        file::open(vm, source, args[2], is_read_only(vm, args[0]))
    }),
    Member::function(q!(chdir), 2..=2, |vm, args| {
        query(vm, args, |files, path| files.change_folder(path)).map(|()| Value::NONE)
    }),
    Member::function(q!(getcwd), 1..=1, |vm, args| {
        let (folder, root) = (vm.with_files(|files, _| files.current_folder())?, root(vm, args[0])?);
        vm.new_str(folder.get(root.len()..).unwrap_or_default().as_bytes())
    }),
    Member::function(q!(ilistdir), 1..=2, |vm, args| {
        let path = args.get(1).copied().unwrap_or(q!("").into());
        let listing = vm.new_owner([types::FOLDER_LISTING, path], LISTING_BYTES)?;
        let entries = query(vm, &[args[0], path], |files, path| files.list(path))?;
        vm.modules.files.resources.insert(listing.0, Resource::Listing(entries.into()));
        Ok(listing)
    }),
    Member::function(q!(mkdir), 2..=2, |vm, args| change(vm, args, |files, path| files.make_folder(path))),
    Member::function(q!(remove), 2..=2, |vm, args| change(vm, args, |files, path| files.remove_file(path))),
    Member::function(q!(rename), 3..=3, |vm, args| {
        let to = path_argument(vm, args[0], args[2])?;
        change(vm, args, |files, from| files.rename(from, &to))
    }),
    Member::function(q!(rmdir), 2..=2, |vm, args| change(vm, args, |files, path| files.remove_folder(path))),
    Member::function(q!(stat), 2..=2, |vm, args| {
        let stat = query(vm, args, |files, path| files.stat(path))?;
        let times = stat.times.map(|time| time.saturating_sub(vm.board.epoch().into()));
        new_numbers(vm, &[&[stat.mode.into()][..], &stat.identity, &[stat.size], &times].concat())
    }),
    Member::function(q!(statvfs), 2..=2, |vm, args| {
        let space = query(vm, args, |files, path| files.space(path))?;
        new_numbers(vm, &space)
    }),
];

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let mut root = Value::NULL;
    if let &[given] = args.only_positional(vm, 0..=1)? {
        let mut path = vm.to_path(given)?;
        if !path.is_empty() && !path.starts_with('/') && !std::path::Path::new(&path).is_absolute() {
            path = format!("{}/{path}", vm.with_files(|files, _| files.current_folder())?);
        }
        root = vm.new_str(path.as_bytes())?;
    }
    vm.new_object([types::VFS_POSIX, root, Value::FALSE])
}

/// The one that is mounted when the board starts.
pub(super) fn new_default(vm: &mut Vm) -> Res {
    vm.new_object([
        if vm.board.hosted { types::VFS_POSIX } else { types::VFS_FLASH },
        Value::NULL,
        Value::FALSE,
    ])
}

fn root(vm: &mut Vm, this: Value) -> Res<String> {
    vm.mem.field(vm.native_part(this), ROOT).present().map_or(Ok(String::new()), |root| vm.to_path(root))
}

/// A path as [`Files`] takes it, if the object is the board's own filesystem.
pub(super) fn own_path(vm: &mut Vm, this: Value, path: &str) -> Res<Option<String>> {
    if !matches!(vm.type_of(this), types::VFS_POSIX | types::VFS_FLASH) {
        return Ok(None);
    }
    rooted(vm, this, path).map(Some)
}

fn rooted(vm: &mut Vm, this: Value, path: &str) -> Res<String> {
    Ok(if path.starts_with('/') { root(vm, this)? + path } else { path.to_owned() })
}

fn path_argument(vm: &mut Vm, this: Value, path: Value) -> Res<String> {
    let path = vm.to_path(path)?;
    rooted(vm, this, &path)
}

fn is_read_only(vm: &Vm, this: Value) -> bool {
    vm.mem.field(vm.native_part(this), IS_READ_ONLY) == Value::TRUE
}

pub(super) fn check_writable(vm: &mut Vm, is_read_only: bool) -> Res<()> {
    if is_read_only { Err(vm.errno_error(Errno::READ_ONLY.0)) } else { Ok(()) }
}

/// `args` are the filesystem and a path.
fn query<T>(vm: &mut Vm, args: &[Value], work: impl FnOnce(&mut dyn Files, &str) -> FileResult<T>) -> Res<T> {
    let path = path_argument(vm, args[0], args[1])?;
    vm.with_files(|files, _| work(files, &path))
}

fn change(vm: &mut Vm, args: &[Value], work: impl FnOnce(&mut dyn Files, &str) -> FileResult) -> Res {
    check_writable(vm, is_read_only(vm, args[0]))?;
    query(vm, args, work).map(|()| Value::NONE)
}

pub(super) fn new_numbers(vm: &mut Vm, numbers: &[u64]) -> Res {
    let values = numbers.iter().map(|&number| vm.new_wide_int(number.into())).collect::<Res<Vec<_>>>()?;
    vm.new_tuple(&values)
}

fn next_listed(vm: &mut Vm, this: Value) -> Res {
    let Some(Resource::Listing(entries)) = vm.modules.files.resources.get_mut(&this.0) else {
        return Ok(Value::DONE);
    };
    let Some(entry) = entries.pop_front() else {
        vm.modules.files.resources.remove(&this.0);
        return Ok(Value::DONE);
    };
    let mut fields = vec![vm.new_name(&entry.name, vm.mem.field(this, PATH))?];
    for number in [entry.kind.into(), entry.inode].into_iter().chain(entry.size) {
        fields.push(vm.new_wide_int(number.into())?);
    }
    vm.new_tuple(&fields)
}
