//! The Lua API data.

use std::collections::BTreeSet;
use std::process::Command;

use ferrule_boards::lua::{ESP32, ESP8266, Kind, STANDARD};

#[test]
fn every_entry_can_be_reached_and_is_described() {
    for api in [&*STANDARD, &*ESP8266, &*ESP32] {
        let owners = api.entries().filter_map(|it| match it.kind {
            Kind::Table { path: owner, .. } | Kind::Function { result: Some(owner), .. } => Some(owner),
            _ => None,
        });
        let owners: BTreeSet<_> = owners.chain([""]).collect();
        for entry in api.entries() {
            let is_name = entry.name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
            assert!(is_name && owners.contains(entry.owner) && entry.doc.ends_with(['.', '"']), "{entry:?}");
        }
        assert!(
            owners
                .iter()
                .filter(|it| it.starts_with(char::is_uppercase))
                .all(|it| api.members(it).count() > 0)
        );
    }
}

#[test]
fn the_standard_library_is_that_of_the_real_lua() {
    let script = "for name, value in pairs(_G) do print(name)
        if type(value) == 'table' and value ~= _G then for field in pairs(value) do print(name .. '.' .. field) end end end";
    let Ok(output) = Command::new("lua5.1").args(["-e", script]).output() else {
        return assert!(std::env::var("CI").as_deref() != Ok("true"), "lua5.1 is not on PATH");
    };
    // Only a script in a file gets `arg`.
    let ours: BTreeSet<_> =
        STANDARD.entries().map(|it| it.path()).filter(|it| !it.contains(':') && it != "arg").collect();
    assert_eq!(ours, String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect());
}
