//! The stubs, against what two real firmwares list.
//!
//! `pico.json` and `unix.json` hold `dir()` of each module in `help('modules')`, and of each class in those.

use std::collections::{BTreeMap, BTreeSet};

use ferrule_boards::{BOARDS, Board, PICO, UNIX, find};

type Listing = BTreeMap<String, BTreeMap<String, Option<Vec<String>>>>;

/// Methods that only instances show, and those that `bool` has because the stubs treat it as an `int`.
const NOT_IN_DIR: [&str; 5] =
    ["Task.cancel", "Task.done", "slice.indices", "bool.from_bytes", "bool.to_bytes"];

fn leading_name(code: &str) -> &str {
    let rest = ["def ", "async def ", "class "].iter().find_map(|it| code.strip_prefix(it)).unwrap_or(code);
    rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// The public names of a class and its bases, each with whether `dir()` of the class must show it.
fn class_members(board: &Board, module: &str, class: &str) -> BTreeMap<&'static str, bool> {
    let stub = board.module(module).unwrap().stub();
    let defines = |line: &&str| match line.strip_prefix("from ") {
        Some(import) => import.ends_with(&format!(" {class}")),
        None => line.starts_with("class ") && leading_name(line) == class,
    };
    let mut lines = stub.lines().skip_while(|line| !defines(line));
    let Some(header) = lines.next() else {
        assert_ne!(module, "builtins", "no class {class}");
        return class_members(board, "builtins", class);
    };
    if let ["from", source, "import", name, ..] = Vec::from_iter(header.split(' '))[..] {
        return class_members(board, source, name);
    }
    let base = header.split_once('(').map(|(_, bases)| leading_name(bases)).filter(|base| *base != "Generic");
    let mut members = base.map(|base| class_members(board, module, base)).unwrap_or_default();
    for line in lines.take_while(|line| line.is_empty() || line.starts_with(' ')) {
        let code = line.get(4..).unwrap_or_default();
        let name = leading_name(code);
        if name.starts_with(char::is_alphabetic) {
            // Only instances have an annotated name in lower case.
            members.insert(name, !code.starts_with(name) || name.starts_with(char::is_uppercase));
        }
    }
    members
}

fn differences(board: &Board, listing: &str) -> Vec<String> {
    let listing: Listing = serde_json::from_str(listing).unwrap();
    assert_eq!(Vec::from_iter(board.modules().map(|it| it.name)), Vec::from_iter(listing.keys()));
    let is_public = |name: &&str| !name.starts_with('_');
    let mut found = Vec::new();
    for (module, names) in &listing {
        let real = BTreeSet::from_iter(names.keys().map(String::as_str).filter(is_public));
        let ours = BTreeSet::from_iter(board.module(module).unwrap().members());
        found.extend(real.symmetric_difference(&ours).map(|name| format!("{module}.{name}")));
        for &class in real.intersection(&ours) {
            let Some(real) = &names[class] else { continue };
            let real = BTreeSet::from_iter(real.iter().map(String::as_str).filter(is_public));
            let ours = class_members(board, module, class);
            let missing = real.iter().filter(|name| !ours.contains_key(*name));
            let invented = ours.iter().filter(|&(name, &shown)| shown && !real.contains(name));
            let wrong = missing.chain(invented.map(|(name, _)| name));
            found.extend(wrong.map(|name| format!("{module}.{class}.{name}")));
        }
    }
    found.retain(|name| !NOT_IN_DIR.iter().any(|method| name.ends_with(method)));
    found
}

#[test]
fn the_pico_has_what_its_firmware_lists() {
    // These appear when they are first used, and the recording has them only under `uasyncio`.
    assert_eq!(differences(&PICO, include_str!("pico.json")), ["asyncio.funcs", "asyncio.lock"]);
}

#[test]
fn unix_has_what_its_firmware_lists() {
    assert_eq!(differences(&UNIX, include_str!("unix.json")), [""; 0]);
}

#[test]
fn every_import_in_a_stub_is_of_a_name_that_the_board_has() {
    for board in BOARDS {
        for module in board.modules() {
            for line in module.stub().lines().filter(|line| !line.starts_with("from typing ")) {
                let ["from", source, "import", name, ..] = Vec::from_iter(line.split(' '))[..] else {
                    continue;
                };
                let source = board.module(source).map_or("", |source| source.stub());
                let defines = |it: &str| leading_name(it) == name || it.ends_with(&format!(" as {name}"));
                assert!(source.lines().any(defines), "{module:?}: {line}");
            }
        }
    }
}

#[test]
fn everything_but_an_operator_has_a_docstring() {
    for board in BOARDS {
        for module in board.modules() {
            let mut function = "";
            for code in module.stub().lines().map(str::trim_start) {
                if code.contains("def ") {
                    function = leading_name(code);
                }
                let is_operator = function.starts_with("__") && function != "__init__";
                assert!(is_operator || !code.ends_with(": ..."), "{module:?}: {function}");
            }
        }
    }
}

#[test]
fn each_board_has_its_own_builtins() {
    for board in BOARDS {
        let described = board.builtins.iter().map(|it| it.name).filter(|name| !name.starts_with('_'));
        assert!(described.eq(board.module("builtins").unwrap().members()), "{}", board.name);
    }
    let print = PICO.builtin("print").unwrap();
    assert_eq!(print.parameters, r#"(*values, sep=" ", end="\n", file=...)"#);
    assert_eq!(print.summary, "Writes values as text. It takes no `flush`.");
    assert_eq!(find("esp8266").unwrap().builtin("complex"), None);
}

#[test]
fn ports_differ_in_names_and_parameters() {
    let has = |board, class, name| class_members(find(board).unwrap(), "machine", class).contains_key(name);
    assert!(has("esp32", "PWM", "duty") && !has("pico", "PWM", "duty"));
    assert!(has("esp32", "Pin", "PULL_DOWN") && !has("esp8266", "Pin", "PULL_DOWN"));
    assert!(has("pico2", "Pin", "ALT_PIO2") && !has("pyboard", "Pin", "toggle"));

    let pin_irq = |board| {
        let stub = find(board).unwrap().module("machine").unwrap().stub();
        let (_, rest) = stub.split_once("class Pin:").unwrap().1.split_once("def irq(").unwrap();
        rest.split_once(") ->").unwrap().0
    };
    assert!(pin_irq("pico").contains("hard") && !pin_irq("pico").contains("wake"));
    assert!(pin_irq("esp32").contains("wake") && !pin_irq("esp32").contains("hard"));
}

#[test]
fn peripherals_and_handlers_are_in_the_stubs() {
    for board in BOARDS {
        for peripheral in board.peripherals {
            let (module, class) = peripheral.class.split_once('.').unwrap();
            assert!(board.module(module).unwrap().members().any(|name| name == class), "{peripheral:?}");
        }
        for handler in board.handlers {
            let [module, class, method] = Vec::from_iter(handler.function.split('.'))[..] else { panic!() };
            let stub = board.module(module).unwrap().stub();
            let body = stub.split("\nclass ").find(|body| leading_name(body) == class).unwrap();
            let header = body.split_once(&format!("def {method}(")).unwrap().1.split_once(") ->").unwrap().0;
            assert!(header.contains(&format!("{}: Callable", handler.parameter)), "{handler:?}");
        }
    }
}

#[test]
fn folded_constants_are_in_the_stubs() {
    for board in BOARDS {
        for (module, constants) in board.constant_modules {
            let members = board.module(module).unwrap().members();
            let described = BTreeSet::from_iter(members.filter(|name| name.starts_with(char::is_uppercase)));
            assert_eq!(described, constants.iter().map(|(name, _)| *name).collect());
        }
    }
}
