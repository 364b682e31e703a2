//! Where a module that a board lacks can be had.

use crate::{BOARDS, Board};

/// The boards whose firmware has a module.
pub fn boards_with(module: &str) -> impl Iterator<Item = &'static Board> {
    BOARDS.iter().copied().filter(move |board| board.module(module).is_some())
}

/// The package that `mip install` gets a module from. It may extend a module of the firmware, as `os` does.
pub fn mip_package(module: &str) -> Option<&'static str> {
    let listed = |module: &str| {
        let mut entries =
            words(include_str!("../data/mip.txt")).map(|word| word.split_once('=').unwrap_or((word, word)));
        entries.find(|(name, _)| *name == module).map(|(_, package)| package)
    };
    // A part comes with its package, unless that package only extends a module of the firmware.
    listed(module).or_else(|| {
        let (package, _) = module.split_once('.')?;
        listed(package).filter(|_| boards_with(package).all(|board| board.module(module).is_some()))
    })
}

/// Whether a module, or its package, is CPython's, and neither in any firmware nor to be had with mip.
pub fn is_cpython_only(module: &str) -> bool {
    let package = module.split_once('.').map_or(module, |(package, _)| package);
    words(include_str!("../data/cpython.txt")).any(|name| name == package) && mip_package(module).is_none()
}

fn words(data: &'static str) -> impl Iterator<Item = &'static str> {
    data.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace)
}
