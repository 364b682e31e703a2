//! The table of mounts. It hands each path to a filesystem: any object with the right methods.

use ferrule_machine::{Errno, MAX_FILE_BYTES, Stat};

use super::file::{self, Source};
use super::filesystem;
use crate::modules::errno::{EEXIST, EINVAL, ENODEV, EPERM};
use crate::native::Args;
use crate::protocol::stream::{self, Control};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// The fields of a mount.
const POINT: u8 = 0;
const FILESYSTEM: u8 = 1;

/// The fields of a listing of the root: the path given, the next mount, and the iterator of one at `/`.
const PATH: u8 = 1;
const PLACE: u8 = 2;
const INNER: u8 = 3;

const SLASH: Value = Value::qstr(q!("/"));

pub(crate) const ROOT_LISTING: TypeDef = TypeDef { next: Some(next_in_root), ..TypeDef::named(q!(iterator)) };

/// Where a path leads.
enum Found {
    /// `/` itself, which holds the mounts.
    Root,
    /// A mount, and the path within it.
    Inside(Value, String),
    Nowhere,
}

/// A mount point, without its first character: empty for `/`.
fn name_of(vm: &Vm, mount: Value) -> &[u8] {
    vm.mem.bytes(vm.text_of(vm.mem.field(mount, POINT)).unwrap_or_default().part(1, usize::MAX))
}

fn at_root(vm: &Vm) -> Option<Value> {
    vm.modules.files.mounts.last().copied().filter(|&mount| name_of(vm, mount).is_empty())
}

fn find(vm: &Vm, path: &str) -> Found {
    let current = vm.modules.files.current;
    if current != Value::NULL && !path.starts_with('/') {
        return Found::Inside(current, path.into());
    }
    let from_root = path.strip_prefix('/').unwrap_or(path);
    if from_root.is_empty() {
        return Found::Root;
    }
    for &mount in &vm.modules.files.mounts {
        let name = name_of(vm, mount);
        match from_root.as_bytes().strip_prefix(name) {
            _ if name.is_empty() => return Found::Inside(mount, path.into()),
            Some([]) => return Found::Inside(mount, "/".into()),
            Some(rest @ [b'/', ..]) => return Found::Inside(mount, String::from_utf8_lossy(rest).into()),
            _ => {}
        }
    }
    Found::Nowhere
}

fn find_argument(vm: &mut Vm, path: Value) -> Res<Found> {
    vm.to_path(path).map(|path| find(vm, &path))
}

/// The mount, and the path within it as the type that `given` has.
fn inside(vm: &mut Vm, found: Found, given: Value) -> Res<(Value, Value)> {
    match found {
        Found::Inside(mount, path) => Ok((vm.keep(mount), vm.new_name(&path, given)?)),
        Found::Root => Err(vm.errno_error(EPERM)),
        Found::Nowhere => Err(vm.errno_error(ENODEV)),
    }
}

fn begin(vm: &mut Vm, mount: Value, method: Qstr, args: &[Value]) -> Res {
    vm.nested(|vm| {
        let method = vm.method(vm.mem.field(mount, FILESYSTEM), method)?;
        vm.begin_call_attribute(method, args)
    })
}

fn call(vm: &mut Vm, mount: Value, method: Qstr, args: &[Value]) -> Res {
    vm.nested(|vm| {
        let started = begin(vm, mount, method, args);
        vm.finish(started)
    })
}

fn begin_at(vm: &mut Vm, found: Found, given: Value, method: Qstr) -> Res {
    let (mount, path) = inside(vm, found, given)?;
    begin(vm, mount, method, &[path])
}

/// Calls a filesystem's method that takes one path.
pub(super) fn forward(vm: &mut Vm, path: Value, method: Qstr) -> Res {
    let found = find_argument(vm, path)?;
    begin_at(vm, found, path, method)
}

pub(super) fn mount(vm: &mut Vm, args: Args<'_>) -> Res {
    if args.positional.is_empty() {
        let list = vm.new_list(&[])?;
        for mount in vm.modules.files.mounts.clone() {
            let pair = vm.new_pair(vm.mem.field(mount, FILESYSTEM), vm.mem.field(mount, POINT))?;
            vm.list_push(list, pair)?;
        }
        return Ok(list);
    }
    let [filesystem, point, readonly, mkfs] =
        args.parse(vm, [q!(""), q!(""), q!(readonly), q!(mkfs)], 2, 2)?;
    let path = vm.to_path(point)?;
    if vm.find_attribute(filesystem, q!(mount))?.is_none() {
        // The board looks for FAT or LittleFS on it.
        vm.method(filesystem, q!(readblocks))?;
        return Err(vm.not_simulated("filesystems on block devices"));
    }
    let point = vm.new_str(path.as_bytes())?;
    let mount = vm.new_object([point, filesystem])?;
    call(vm, mount, q!(mount), &[readonly, mkfs].map(|flag| flag.present().unwrap_or(Value::FALSE)))?;
    if matches!(find(vm, &path), Found::Inside(other, _) if path.len() == 1 || !name_of(vm, other).is_empty())
    {
        return Err(vm.errno_error(EPERM));
    }
    let mounts = &vm.modules.files.mounts;
    let place = mounts.iter().position(|&other| name_of(vm, other).is_empty()).unwrap_or(mounts.len());
    vm.modules.files.mounts.insert(place, mount);
    Ok(Value::NONE)
}

pub(super) fn umount(vm: &mut Vm, args: &[Value]) -> Res {
    let place = vm.modules.files.mounts.iter().position(|&mount| {
        vm.mem.field(mount, FILESYSTEM) == args[0]
            || vm.is_str(args[0]) && vm.same_text(vm.mem.field(mount, POINT), args[0])
    });
    let place = place.ok_or_else(|| vm.errno_error(EINVAL))?;
    let mount = vm.modules.files.mounts.remove(place);
    vm.keep(mount);
    if vm.modules.files.current == mount {
        vm.modules.files.current = Value::NULL;
    }
    call(vm, mount, q!(umount), &[]).map(|_| Value::NONE)
}

pub(crate) fn open(vm: &mut Vm, args: Args<'_>) -> Res {
    let [file, mode, buffering, _] =
        args.parse(vm, [q!(file), q!(mode), q!(buffering), q!(encoding)], 1, 4)?;
    buffering.present().map(|size| vm.to_int(size)).transpose()?;
    let mode = mode.present().unwrap_or(q!(r).into());
    if let Some(number) = file.as_small().filter(|_| vm.board.hosted) {
        return file::open(vm, Source::Number(number as u32), mode, false);
    }
    let found = find_argument(vm, file)?;
    let (mount, path) = inside(vm, found, file)?;
    begin(vm, mount, q!(open), &[path, mode])
}

pub(super) fn chdir(vm: &mut Vm, args: &[Value]) -> Res {
    let (current, asked) = match find_argument(vm, args[0])? {
        Found::Root => (Value::NULL, at_root(vm).map(|mount| (mount, SLASH))),
        found => inside(vm, found, args[0]).map(|(mount, path)| (mount, Some((mount, path))))?,
    };
    asked.map(|(mount, path)| call(vm, mount, q!(chdir), &[path])).transpose()?;
    // The call may have taken the mount away.
    vm.modules.files.current = if vm.modules.files.mounts.contains(&current) { current } else { Value::NULL };
    Ok(Value::NONE)
}

pub(super) fn getcwd(vm: &mut Vm, _: &[Value]) -> Res {
    let Some(mount) = vm.keep(vm.modules.files.current).present() else { return Ok(SLASH) };
    let folder = call(vm, mount, q!(getcwd), &[])?;
    if name_of(vm, mount).is_empty() {
        return Ok(folder);
    }
    let (point, folder) = (vm.to_path(vm.mem.field(mount, POINT))?, vm.to_path(folder)?);
    vm.new_str(if folder == "/" { point } else { point + &folder }.as_bytes())
}

pub(super) fn ilistdir(vm: &mut Vm, args: &[Value]) -> Res {
    let path = args.first().copied().unwrap_or(q!("").into());
    match find_argument(vm, path)? {
        Found::Root => vm.new_object([types::ROOT_LISTING, path, Value(0), Value::NULL]),
        found => begin_at(vm, found, path, q!(ilistdir)),
    }
}

fn next_in_root(vm: &mut Vm, this: Value) -> Res {
    if vm.mem.field(this, INNER) == Value::NULL {
        let place = vm.mem.word(this, PLACE);
        let Some(&mount) = vm.modules.files.mounts.get(place as usize) else { return Ok(Value::DONE) };
        vm.mem.set_word(this, PLACE, place + 1);
        let name = String::from_utf8_lossy(name_of(vm, mount)).into_owned();
        if !name.is_empty() {
            let name = vm.new_name(&name, vm.mem.field(this, PATH))?;
            return vm.new_tuple(&[name, Value::small(Stat::FOLDER as i32), Value::small(0)]);
        }
        let inner = call(vm, mount, q!(ilistdir), &[SLASH])?;
        vm.mem.set_field(this, INNER, inner);
    }
    vm.nested(|vm| vm.begin_next(vm.mem.field(this, INNER)))
}

pub(super) fn listdir(vm: &mut Vm, args: &[Value]) -> Res {
    let started = ilistdir(vm, args);
    let entries = vm.finish(started)?;
    let names = vm.new_list(&[])?;
    vm.for_each(entries, |vm, entry| {
        let started = vm.begin_item(entry, Value::small(0));
        vm.finish(started).and_then(|name| vm.list_push(names, name))
    })?;
    Ok(names)
}

pub(super) fn mkdir(vm: &mut Vm, args: &[Value]) -> Res {
    match find_argument(vm, args[0])? {
        Found::Root => Err(vm.errno_error(EEXIST)),
        Found::Inside(_, path) if path == "/" => Err(vm.errno_error(EEXIST)),
        found => begin_at(vm, found, args[0], q!(mkdir)),
    }
}

pub(super) fn rename(vm: &mut Vm, args: &[Value]) -> Res {
    let (from, to) = (find_argument(vm, args[0])?, find_argument(vm, args[1])?);
    if matches!(from, Found::Nowhere) != matches!(to, Found::Nowhere) {
        return Err(vm.errno_error(EPERM));
    }
    let ((mount, from), (other, to)) = (inside(vm, from, args[0])?, inside(vm, to, args[1])?);
    if mount == other { begin(vm, mount, q!(rename), &[from, to]) } else { Err(vm.errno_error(EPERM)) }
}

pub(super) fn stat(vm: &mut Vm, args: &[Value]) -> Res {
    match find_argument(vm, args[0])? {
        Found::Root => filesystem::new_numbers(vm, &[Stat::FOLDER.into(), 0, 0, 0, 0, 0, 0, 0, 0, 0]),
        found => begin_at(vm, found, args[0], q!(stat)),
    }
}

pub(super) fn statvfs(vm: &mut Vm, args: &[Value]) -> Res {
    let longest_path = if vm.board.hosted { 4096 } else { 128 };
    match (find_argument(vm, args[0])?, at_root(vm)) {
        (Found::Root, Some(mount)) => begin(vm, mount, q!(statvfs), &[SLASH]),
        (Found::Root, None) => filesystem::new_numbers(vm, &[0, 0, 0, 0, 0, 0, 0, 0, 0, longest_path]),
        (found, _) => begin_at(vm, found, args[0], q!(statvfs)),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    File,
    Folder,
}

impl Vm {
    pub(crate) fn mount_own_filesystem(&mut self) -> Res<()> {
        let mount = self.in_rom(|vm| {
            let filesystem = filesystem::new_default(vm)?;
            vm.new_object([SLASH, filesystem])
        })?;
        self.modules.files.mounts.push(mount);
        if self.board.hosted {
            self.modules.files.current = mount;
        }
        Ok(())
    }

    /// What an import finds at a path.
    pub(crate) fn file_kind(&mut self, path: &str) -> Res<Option<FileKind>> {
        let Found::Inside(mount, path) = find(self, path) else { return Ok(None) };
        let mode = if let Some(path) = filesystem::own_path(self, self.mem.field(mount, FILESYSTEM), &path)? {
            match self.try_files(|files, _| files.stat(&path)) {
                Ok(stat) if stat.is_file() || stat.is_folder() => stat.mode,
                _ => return Ok(None),
            }
        } else {
            let path = self.new_str(path.as_bytes())?;
            let stat = match call(self, mount, q!(stat), &[path]) {
                Err(raised) if raised != Raised::HALT => return Ok(None),
                stat => stat?,
            };
            let fields = self.to_items(stat)?;
            match fields.get(self, 0) {
                Some(mode) if fields.len == 10 => self.to_int(mode)? as u32,
                _ => {
                    return Err(
                        self.value_error(format!("requested length 10 but object has length {}", fields.len))
                    );
                }
            }
        };
        Ok(Some(if mode & Stat::FOLDER != 0 { FileKind::Folder } else { FileKind::File }))
    }

    /// The whole of a module's file.
    pub(crate) fn read_file(&mut self, path: &str) -> Res<Vec<u8>> {
        let found = find(self, path);
        if let Found::Inside(mount, path) = &found
            && let Some(path) = filesystem::own_path(self, self.mem.field(*mount, FILESYSTEM), path)?
        {
            return self.with_files(|files, _| files.read_whole(&path));
        }
        let (mount, path) = inside(self, found, SLASH)?;
        let file = call(self, mount, q!(open), &[path, q!(rb).into()])?;
        let reader = self.reader(file)?;
        let size = self.try_control(file, Control::BufferSize)?.filter(|&size| size > 0);
        let mut contents = Vec::new();
        let read = self.with_stack_bytes(
            &vec![0; size.map_or(25, |size| size.clamp(9, 255)) as usize],
            |vm, buffer| {
                // As on the board, a short read is the last.
                loop {
                    let count = reader.once(vm, buffer)?.unwrap_or(0);
                    contents.extend_from_slice(vm.mem.bytes(buffer.part(0, count)));
                    if count < buffer.len as usize {
                        return Ok(());
                    } else if contents.len() > MAX_FILE_BYTES {
                        return Err(vm.errno_error(Errno::TOO_LARGE.0));
                    }
                }
            },
        );
        read.and_then(|()| stream::control(self, file, Control::Close)).map(|_| contents)
    }
}
