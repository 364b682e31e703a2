//! What a program can do to the flash, with the errors of LittleFS.

use std::io::SeekFrom;

use super::content::{Content, blocks_for};
use super::{BLOCK_BYTES, FOLDER_BLOCKS, FlashFiles, Item, MAX_NAME_BYTES, OpenFile, Usage, join, split};
use crate::files::{Errno, FileResult, Files, Handle, Listed, OpenMode, Stat};

const MAX_POSITION: usize = i32::MAX as usize;

impl FlashFiles<'_> {
    /// The plain form of a path whose folder exists, and what is there.
    fn resolve(&mut self, given: &str) -> FileResult<(String, Option<Stat>)> {
        let start = if given.starts_with('/') { "" } else { &self.flash.current_folder }.to_owned();
        let mut names = Vec::new();
        for name in start.split('/').chain(given.split('/')) {
            match name {
                "" | "." => {}
                ".." => _ = names.pop().ok_or(Errno::INVALID)?,
                name => names.push(name),
            }
        }
        let (mut path, mut found) = (String::new(), self.find(""));
        for name in names {
            if !found.ok_or(Errno::NOT_FOUND)?.is_folder() {
                return Err(Errno::NOT_A_FOLDER);
            }
            path = join(&path, name);
            found = self.find(&path);
        }
        if given.ends_with('/') && found.is_some_and(Stat::is_file) {
            return Err(Errno::NOT_A_FOLDER);
        }
        Ok((path, found))
    }

    fn existing(&mut self, given: &str) -> FileResult<(String, Stat)> {
        let (path, found) = self.resolve(given)?;
        Ok((path, found.ok_or(Errno::NOT_FOUND)?))
    }

    fn check_removable(&mut self, path: &str, stat: Stat) -> FileResult {
        if path.is_empty() {
            return Err(Errno::INVALID);
        }
        if stat.is_folder() && !self.children(path).is_empty() { Err(Errno::NOT_EMPTY) } else { Ok(()) }
    }

    /// The item at `from` and all below it, each before its contents, if the flash can hold them.
    fn gather(&mut self, from: &str, stat: Stat) -> FileResult<Vec<(String, Item)>> {
        let (mut items, mut unread) = (Vec::new(), vec![(from.to_owned(), stat)]);
        let (mut new, mut old) = Default::default();
        while let Some((path, stat)) = unread.pop() {
            let item = if stat.is_folder() {
                unread
                    .extend(self.children(&path).into_iter().map(|(name, stat)| (join(&path, &name), stat)));
                Item::Folder
            } else {
                Item::File { content: self.content(&path)?, modified: stat.times[1] }
            };
            (new, old) = (Usage::of(&path, &item).plus(new), self.flash.usage_at(&path).plus(old));
            self.flash.check_room(new, old)?;
            items.push((path, item));
        }
        Ok(items)
    }

    fn opened(&mut self, file: Handle) -> FileResult<&mut OpenFile> {
        self.flash.open.get_mut(&file).ok_or(Errno::BAD_HANDLE)
    }

    /// Notes that the flash folder has what this file holds, and so not what others at its path hold.
    fn note_kept(&mut self, handle: Handle, path: &str) -> FileResult {
        self.flash.open_at(path).for_each(|other| other.is_kept = false);
        self.opened(handle).map(|file| file.is_kept = true)
    }
}

impl Files for FlashFiles<'_> {
    fn stat(&mut self, path: &str) -> FileResult<Stat> {
        self.existing(path).map(|(_, stat)| stat)
    }

    fn list(&mut self, path: &str) -> FileResult<Vec<Listed>> {
        let (path, stat) = self.existing(path)?;
        if !stat.is_folder() {
            return Err(Errno::NOT_A_FOLDER);
        }
        let listed =
            |(name, stat): (_, Stat)| Listed { name, kind: stat.kind(), inode: 0, size: Some(stat.size) };
        Ok(self.children(&path).into_iter().map(listed).collect())
    }

    /// The firmware counts the blocks of each folder but the root twice.
    fn space(&mut self, _: &str) -> FileResult<[u64; 10]> {
        let folders = self.flash.written.values().filter(|item| matches!(item, Item::Folder)).count();
        let used = self.flash.used_blocks() + folders * FOLDER_BLOCKS;
        let (all, free) = (self.flash.block_count, self.flash.block_count.saturating_sub(used));
        Ok([BLOCK_BYTES, BLOCK_BYTES, all, free, free, 0, 0, 0, 0, MAX_NAME_BYTES]
            .map(|number| number as u64))
    }

    fn make_folder(&mut self, path: &str) -> FileResult {
        match self.resolve(path)? {
            (_, Some(_)) => Err(Errno::EXISTS),
            (path, None) => self.create(&path, Item::Folder),
        }
    }

    /// LittleFS has one operation for both.
    fn remove_folder(&mut self, path: &str) -> FileResult {
        self.remove_file(path)
    }

    fn remove_file(&mut self, path: &str) -> FileResult {
        let (path, stat) = self.existing(path)?;
        self.check_removable(&path, stat)?;
        self.erase(&path)
    }

    fn rename(&mut self, from: &str, given: &str) -> FileResult {
        let ((from, stat), (to, replaced)) = (self.existing(from)?, self.resolve(given)?);
        match replaced {
            _ if from.is_empty() || to.is_empty() => return Err(Errno::INVALID),
            _ if from == to => return Ok(()),
            Some(old) if old.is_folder() && stat.is_file() => return Err(Errno::IS_A_FOLDER),
            Some(old) if old.is_file() && stat.is_folder() => return Err(Errno::NOT_A_FOLDER),
            Some(old) => self.check_removable(&to, old)?,
            None if given.ends_with('/') && stat.is_file() => return Err(Errno::NOT_A_FOLDER),
            None if split(&to).1.len() > MAX_NAME_BYTES => return Err(Errno::NAME_TOO_LONG),
            None => {}
        }
        if to.starts_with(&join(&from, "")) {
            return Err(Errno::INVALID);
        }
        let items = self.gather(&from, stat)?;
        self.flash.open_at(&to).for_each(|file| file.path = None);
        for (path, item) in &items {
            self.put(&format!("{to}{}", &path[from.len()..]), item.clone())?;
        }
        items.iter().rev().try_for_each(|(path, _)| self.erase(path))
    }

    fn change_folder(&mut self, path: &str) -> FileResult {
        let found = self.existing(path).ok().filter(|(_, stat)| stat.is_folder());
        self.flash.current_folder = found.ok_or(Errno::NOT_FOUND)?.0;
        Ok(())
    }

    fn current_folder(&mut self) -> FileResult<String> {
        Ok(format!("/{}", self.flash.current_folder))
    }

    fn open(&mut self, given: &str, mode: OpenMode) -> FileResult<Handle> {
        let (path, found) = self.resolve(given)?;
        match found {
            None if !mode.create => return Err(Errno::NOT_FOUND),
            None if given.ends_with('/') => return Err(Errno::NOT_A_FOLDER),
            None => self.create(&path, Item::File { content: Content::default(), modified: self.now })?,
            Some(_) if mode.exclusive => return Err(Errno::EXISTS),
            Some(stat) if stat.is_folder() => return Err(Errno::IS_A_FOLDER),
            Some(_) => {}
        }
        let empties = mode.truncate && found.is_some_and(|stat| stat.size > 0);
        let file = OpenFile {
            content: if empties { Content::default() } else { self.content(&path)? },
            position: 0,
            appends: mode.append,
            change: empties.then_some((0, self.now)),
            is_kept: !empties && self.flash.written.contains_key(&path),
            path: Some(path),
        };
        let handle = Handle(self.flash.open.last_key_value().map_or(0, |(last, _)| last.0.wrapping_add(1)));
        self.flash.open.insert(handle, file);
        Ok(handle)
    }

    /// The firmware is built without the checks that a file was opened for reading, or for writing.
    fn read(&mut self, file: Handle, target: &mut [u8]) -> FileResult<usize> {
        let file = self.opened(file)?;
        let count = file.content.read(file.position, target);
        file.position += count;
        Ok(count)
    }

    fn write(&mut self, handle: Handle, bytes: &[u8]) -> FileResult<usize> {
        let file = self.flash.open.get(&handle).ok_or(Errno::BAD_HANDLE)?;
        let len = file.content.len();
        let start = if file.appends { file.position.max(len) } else { file.position };
        let end =
            start.checked_add(bytes.len()).filter(|&end| end <= MAX_POSITION).ok_or(Errno::TOO_LARGE)?;
        let is_in_flash = file.path.as_ref().is_some_and(|path| self.flash.written.contains_key(path));
        let unchanged = file.change.map_or(if is_in_flash { len } else { 0 }, |(first, _)| first).min(start);
        let needed = blocks_for(len.max(end)).saturating_sub(unchanged / BLOCK_BYTES);
        let more = needed.saturating_sub(file.new_blocks());
        if more > 0 && self.flash.used_blocks() + more > self.flash.block_count {
            return Err(Errno::NO_SPACE);
        }
        // What only adds to a file goes to the flash folder at once: it outlives a kill, and spoils nothing.
        let extended = match (self.host.flash_folder(), &file.path) {
            (Some(folder), Some(path)) if file.is_kept && start == len => {
                folder.extend(path, len, bytes)?;
                Some(path.clone())
            }
            _ => None,
        };
        let change = Some((unchanged, self.now));
        let file = self.opened(handle)?;
        file.content.write(start, bytes);
        (file.position, file.change, file.is_kept) = (end, change, false);
        extended.map(|path| self.note_kept(handle, &path)).transpose()?;
        Ok(bytes.len())
    }

    fn seek(&mut self, file: Handle, to: SeekFrom) -> FileResult<u64> {
        let file = self.opened(file)?;
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => (file.position as u64).checked_add_signed(offset),
            SeekFrom::End(offset) => (file.content.len() as u64).checked_add_signed(offset),
        };
        let position = position.filter(|&position| position <= MAX_POSITION as u64).ok_or(Errno::INVALID)?;
        file.position = position as usize;
        Ok(position)
    }

    fn flush(&mut self, handle: Handle) -> FileResult {
        let file = self.opened(handle)?;
        let (Some(path), Some((_, modified))) = (file.path.clone(), file.change) else { return Ok(()) };
        let (item, is_kept) = (Item::File { content: file.content.clone(), modified }, file.is_kept);
        self.flash.check_room(Usage::of(&path, &item), self.flash.usage_at(&path))?;
        if is_kept {
            self.flash.set(&path, Some(item));
        } else {
            self.put(&path, item)?;
        }
        self.opened(handle)?.change = None;
        self.note_kept(handle, &path)
    }

    fn close(&mut self, file: Handle) -> FileResult {
        let flushed = self.flush(file);
        self.flash.open.remove(&file);
        flushed
    }
}
