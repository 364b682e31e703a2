//! The compiler against the real luac5.1. `LUA_SEEDS=5000` searches further.

use std::io::{self, Write};
use std::process::Command;
use std::{env, fs};

use ferrule_lua::{chunk, compile};

use crate::programs::{at_the_limits, program};

fn compare(sources: impl Iterator<Item = String>) {
    if Command::new("luac5.1").arg("-v").output().is_err() {
        let reason = "luac5.1 is not on PATH (apt install lua5.1)";
        assert!(env::var("CI").as_deref() != Ok("true"), "{reason}");
        // Not `eprintln!`, which the test runner hides when a test passes.
        return io::stderr()
            .write_all(format!("SKIPPED a comparison with luac: {reason}\n").as_bytes())
            .unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let mut refusals = 0;
    for source in sources {
        fs::write(folder.path().join("a.lua"), &source).unwrap();
        let luac = Command::new("luac5.1").args(["-o", "-", "a.lua"]).current_dir(&folder).output().unwrap();
        let shown: String = source.chars().take(3000).collect();
        match compile(source.as_bytes(), b"@a.lua") {
            Ok(proto) => {
                assert!(chunk::write(&proto) == luac.stdout, "{shown}\n{}", luac.stderr.escape_ascii())
            }
            Err(error) => {
                let ours = format!("luac5.1: {}\n", String::from_utf8_lossy(&error.message(b"@a.lua")));
                assert_eq!(ours, String::from_utf8_lossy(&luac.stderr), "{shown}");
                refusals += 1;
            }
        }
    }
    assert!(refusals > 0);
}

#[test]
fn generated_programs_get_the_same_bytes_or_the_same_error() {
    let seeds = env::var("LUA_SEEDS").map_or(200, |it| it.parse().unwrap());
    compare((0..seeds).flat_map(|seed| [program(seed, false), program(seed, true)]));
}

#[test]
fn limits_are_met_at_the_same_token() {
    compare(at_the_limits().into_iter());
}
