//! Holds what `ferrule-boards` says of each firmware's modules against what the VM shows a program.

use std::collections::BTreeSet;

use ferrule_boards::{BOARDS, ModuleKind};
use ferrule_vm::Outcome;

use crate::host::{TestHost, options};

tests! {
    each_module_has_the_names_in_its_boards_data,
}

/// Modules that need hardware, or the host's network and libraries, and so are missing in whole or in part.
const INCOMPLETE: &[&str] = &[
    "_espnow",
    "_rp2",
    "_webrepl",
    "bluetooth",
    "btree",
    "esp",
    "esp32",
    "ffi",
    "lwip",
    "machine",
    "network",
    "os",
    "pyb",
    "socket",
    "stm",
    "termios",
    "tls",
    "vfs",
    "websocket",
];

fn each_module_has_the_names_in_its_boards_data() {
    for board in BOARDS {
        for module in board.modules().filter(|module| module.kind != ModuleKind::Frozen) {
            let source = format!(
                "import {} as module\nnames = sorted(name for name in dir(module) if name[0] != '_')\nprint(*names)\n\
                 print(*(name for name in names if type(getattr(module, name)).__name__ == 'unsimulated'), end='')",
                module.name
            );
            let (outcome, record) = TestHost::default().run(&options(board, "main.py"), source);
            let (place, may_lack) =
                (format!("{} on {}", module.name, board.name), INCOMPLETE.contains(&module.name));
            if may_lack
                && matches!(&outcome, Outcome::Raised(it) if it.message.starts_with("NotImplementedError"))
            {
                continue;
            }
            assert_eq!(outcome, Outcome::Finished, "{place}");
            let printed = String::from_utf8(record.stdout).unwrap();
            let (names, stand_ins) = printed.split_once('\n').unwrap();
            let (shown, listed) = (BTreeSet::from_iter(names.split_whitespace()), module.members().collect());
            let (extra, missing) = (&shown - &listed, &listed - &shown);
            assert!(extra.is_empty() && missing.is_empty(), "{place} adds {extra:?} and lacks {missing:?}");
            // Only the ESP32 has this one.
            assert!(may_lack || ["", "BufferedWriter"].contains(&stand_ins), "{place} lacks {stand_ins}");
        }
    }
}
