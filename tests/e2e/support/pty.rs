//! A pseudo-terminal.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;

use rustix::pty::{self, OpenptFlags};

/// The end that the test holds, and the end that is the program's terminal.
pub fn open() -> (File, File) {
    let controller = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&controller).and_then(|()| pty::unlockpt(&controller)).unwrap();
    let name = pty::ptsname(&controller, Vec::new()).unwrap();
    let device = File::options().read(true).write(true).open(OsStr::from_bytes(name.as_bytes())).unwrap();
    (controller.into(), device)
}
