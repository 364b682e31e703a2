//! Holds what `ferrule-boards` says of each firmware's modules against what the VM shows a program.

use std::collections::BTreeSet;

use ferrule_boards::{BOARDS, ModuleKind};
use ferrule_vm::Outcome;

use crate::host::{TestHost, options};

tests! {
    each_module_has_the_names_in_its_boards_data,
    each_hardware_class_has_the_names_in_its_stub,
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

/// The names that a stub gives a class, with those of its base.
fn names_in_class(stubs: &[&'static str], class: &str) -> BTreeSet<&'static str> {
    let is_header = |line: &&str| {
        line.strip_prefix("class ").and_then(|rest| rest.split([':', '(']).next()) == Some(class)
    };
    let mut lines = stubs.iter().flat_map(|stub| stub.lines()).skip_while(|line| !is_header(line));
    let base = lines.next().and_then(|header| header.split(['(', ')']).nth(1));
    let body = lines
        .take_while(|line| line.is_empty() || line.starts_with(' '))
        .filter_map(|line| line.strip_prefix("    "));
    let names = body.filter_map(|line| {
        line.trim_start_matches("def ").trim_start_matches("class ").split([':', '(']).next()
    });
    let names = names.filter(|name| name.starts_with(char::is_alphabetic));
    names.chain(base.into_iter().flat_map(|base| names_in_class(stubs, base))).collect()
}

fn each_hardware_class_has_the_names_in_its_stub() {
    let mut faults = Vec::new();
    for board in BOARDS {
        for module in ["machine", "pyb", "esp32"].into_iter().filter_map(|name| board.module(name)) {
            let source = format!(
                "import {} as module\nfor name in dir(module):\n kind = getattr(module, name)\n \
                 if type(kind) is type: print(name, *(it for it in dir(kind) if it[0] != '_'))",
                module.name
            );
            let (outcome, record) = TestHost::default().run(&options(board, "main.py"), source);
            assert_eq!(outcome, Outcome::Finished);
            for line in
                String::from_utf8(record.stdout).unwrap().lines().filter(|line| !line.starts_with('_'))
            {
                let (class, shown) = line.split_once(' ').unwrap_or((line, ""));
                let listed = names_in_class(&[module.stub(), board.module("machine").unwrap().stub()], class);
                let shown = BTreeSet::from_iter(shown.split_whitespace());
                let (extra, missing) = (&shown - &listed, &listed - &shown);
                if !extra.is_empty() || !missing.is_empty() {
                    faults.push(format!(
                        "{}.{class} on {} adds {extra:?} and lacks {missing:?}",
                        module.name, board.name
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
