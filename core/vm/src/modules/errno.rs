//! The `errno` module. The VM's code has Linux's numbers, and a program sees its board's.

use crate::native::{Member, Members};
use crate::objects::table;
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Raised, Value};
use crate::vm::Vm;

macro_rules! errors {
    ($($constant:ident = $number:literal, $name:expr;)*) => {
        $(pub(crate) const $constant: i32 = $number;)*
        const NAMES: &[(i32, Qstr)] = &[$(($constant, $name)),*];
        const CONSTANTS: &[Member] = &[$(Member::built($name, |vm| Ok(vm.own_errno($constant)))),*];
    };
}

errors! {
    EPERM = 1, q!(EPERM);
    ENOENT = 2, q!(ENOENT);
    EIO = 5, q!(EIO);
    EBADF = 9, q!(EBADF);
    EAGAIN = 11, q!(EAGAIN);
    ENOMEM = 12, q!(ENOMEM);
    EACCES = 13, q!(EACCES);
    EEXIST = 17, q!(EEXIST);
    ENODEV = 19, q!(ENODEV);
    EISDIR = 21, q!(EISDIR);
    EINVAL = 22, q!(EINVAL);
    EOPNOTSUPP = 95, q!(EOPNOTSUPP);
    EADDRINUSE = 98, q!(EADDRINUSE);
    ECONNABORTED = 103, q!(ECONNABORTED);
    ECONNRESET = 104, q!(ECONNRESET);
    ENOBUFS = 105, q!(ENOBUFS);
    ENOTCONN = 107, q!(ENOTCONN);
    ETIMEDOUT = 110, q!(ETIMEDOUT);
    ECONNREFUSED = 111, q!(ECONNREFUSED);
    EHOSTUNREACH = 113, q!(EHOSTUNREACH);
    EALREADY = 114, q!(EALREADY);
    EINPROGRESS = 115, q!(EINPROGRESS);
}

// The firmware raises these, and has no names for them.
pub(crate) const EBUSY: i32 = 16;
pub(crate) const ESPIPE: i32 = 29;

pub(super) const MEMBERS: Members = &[
    &[Member::built(q!(errorcode), |vm| {
        let entries = NAMES.iter().map(|&(number, name)| [vm.own_errno(number), name.into()]);
        let entries = Vec::from_iter(entries);
        table::new_fixed(vm, &entries)
    })],
    CONSTANTS,
];

impl Vm {
    /// The ESP32's C library numbers the network's errors in its own way.
    fn own_errno(&self, number: i32) -> Value {
        let name = NAMES.iter().find(|(known, _)| *known == number).map(|&(_, name)| self.qstr_text(name));
        Value::small(name.and_then(|name| self.board.constant("errno", &name)).unwrap_or(number))
    }

    pub(crate) fn errno_name(&self, number: i32) -> Option<String> {
        let found = NAMES.iter().find(|&&(known, _)| self.own_errno(known).as_small() == Some(number));
        found.map(|&(_, name)| self.qstr_text(name))
    }

    #[cold]
    pub(crate) fn errno_error(&mut self, number: i32) -> Raised {
        self.error_with(types::OS_ERROR, self.own_errno(number))
    }
}
