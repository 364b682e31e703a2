//! One spelling for each path, so that a file reached in two ways is one file.

use std::path::{Component, Path, PathBuf, Prefix};

/// Resolves `.` and `..` in an absolute path without looking at the disk, and upper-cases a drive letter.
/// Links stay as they are, since the editor knows files by those names.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Prefix(prefix) if let Prefix::Disk(letter) = prefix.kind() => {
                normal.push(format!("{}:", letter.to_ascii_uppercase() as char));
            }
            Component::ParentDir => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}
