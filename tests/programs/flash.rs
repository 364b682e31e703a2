//! A simulated board's filesystem against the folders behind it, and waiting on simulated time.

use std::fs;
use std::time::Duration;

use ferrule_boards::{PICO, UNIX};
use ferrule_machine::{Disk, FlashFolder, Input};
use ferrule_vm::{Outcome, RunOptions};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use tempfile::TempDir;

use crate::host::{TestHost, options};

tests! {
    a_program_changes_only_its_copy_of_the_project,
    nothing_outside_the_project_is_reached,
    a_flash_folder_keeps_writes_and_deletions,
    a_second_run_sees_what_the_first_left,
    the_end_of_a_run_closes_files,
    the_desktop_port_changes_real_files,
    frozen_code_takes_no_heap,
    tasks_sleep_on_the_boards_clock,
    polling_finds_typed_input,
}

const PRELUDE: &str = "import os
def attempt(action, *args):
    try:
        return action(*args)
    except OSError as error:
        return error.errno
def write(path, text, mode='w'):
    with open(path, mode) as file:
        file.write(text)
def tree(folder=''):
    return {name: tree(folder + '/' + name) if kind == 0x4000 else open(folder + '/' + name).read()
            for name, kind, *_ in os.ilistdir(folder + '/')}
def show(item):
    return '{%s}' % ' '.join(k + ':' + show(item[k]) for k in sorted(item)) if type(item) is dict else item
";
const UNTOUCHED: &str = "{a:1 lib:{b:2 sub:{c:3}}}\n";

/// Holds `project/`, `flash/` once a run has kept its writes, and `secret`.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir_all(folder.path().join("project/lib/sub")).unwrap();
        for (path, text) in
            [("project/a", "1"), ("project/lib/b", "2"), ("project/lib/sub/c", "3"), ("secret", "4")]
        {
            fs::write(folder.path().join(path), text).unwrap();
        }
        Self(folder)
    }

    #[track_caller]
    fn run(&self, keeps_writes: bool, source: &str) -> String {
        let flash_folder =
            keeps_writes.then(|| FlashFolder::open(&self.0.path().join("flash"), PICO.flash_bytes).unwrap());
        let host = TestHost {
            disk: Disk::confined(self.0.path().join("project")),
            flash_folder,
            ..TestHost::default()
        };
        printed(host, &limited(Duration::from_secs(60)), &format!("{PRELUDE}{source}"))
    }
}

fn limited(time: Duration) -> RunOptions {
    RunOptions { time_limit: Some(time), ..options(&PICO, "main.py") }
}

#[track_caller]
fn printed(host: TestHost, options: &RunOptions, source: &str) -> String {
    let (outcome, record) = host.run(options, source);
    assert_eq!(outcome, Outcome::Finished, "{source}");
    String::from_utf8(record.stdout).unwrap()
}

const CHANGES: &str =
    "write('a', '+', 'a')\nos.rename('lib/sub', 'moved')\nos.remove('lib/b')\nos.mkdir('lib/sub')\n";
const SHOW: &str = "print(show(tree()))\n";
const CHANGED: &str = "{a:1+ lib:{sub:{}} moved:{c:3}}\n";

fn a_program_changes_only_its_copy_of_the_project() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(false, &format!("{CHANGES}{SHOW}")), CHANGED);
    assert_eq!(scratch.run(false, SHOW), UNTOUCHED);
    assert_eq!(scratch.run(false, "print(attempt(os.stat, 'A'), attempt(open, 'LIB/b'))"), "2 2\n");
}

fn nothing_outside_the_project_is_reached() {
    let scratch = Scratch::new();
    let outside = ferrule_machine::with_slashes(&scratch.0.path().join("secret"));
    #[cfg(unix)]
    for (link, target) in [("project/far", "../secret"), ("project/lib/up", "../..")] {
        std::os::unix::fs::symlink(target, scratch.0.path().join(link)).unwrap();
    }
    let source = format!(
        "for path in ('../secret', 'lib/../../secret', 'lib/up/secret', {outside:?}):
    print(attempt(open, path), attempt(write, path, 'x'), attempt(os.remove, path), attempt(os.rename, 'a', path))
print(attempt(open, 'far'), attempt(os.chdir, '..'), attempt(write, '.ferrule-deleted', 'a'))\n{SHOW}write('far', 'x')"
    );
    assert_eq!(
        scratch.run(true, &source),
        format!("22 22 22 22\n22 22 22 22\n2 2 2 2\n2 2 2 2\n2 2 22\n{UNTOUCHED}")
    );
    assert_eq!(fs::read(scratch.0.path().join("secret")).unwrap(), b"4");
}

fn a_flash_folder_keeps_writes_and_deletions() {
    let scratch = Scratch::new();
    scratch.run(true, CHANGES);
    assert_eq!(fs::read(scratch.0.path().join("flash/moved/c")).unwrap(), b"3");
    assert_eq!(scratch.run(true, SHOW), CHANGED);
    assert_eq!(scratch.run(false, SHOW), UNTOUCHED);
}

/// Random operations give the same tree in memory, with a flash folder, and when read back from that.
fn a_second_run_sees_what_the_first_left() {
    let path =
        || prop::sample::select(&["a", "lib", "lib/b", "lib/sub", "lib/sub/c", "new", "new/b", "lib/new"]);
    let step = (0..6, path(), path()).prop_map(|(kind, path, other)| match kind {
        0 => format!("attempt(write, '{path}', 'w')\n"),
        1 => format!("attempt(write, '{path}', 'a', 'a')\n"),
        2 => format!("attempt(write, '{path}', 'r', 'r+')\n"),
        3 => format!("attempt(os.mkdir, '{path}')\n"),
        4 => format!("attempt(os.remove, '{path}')\n"),
        _ => format!("attempt(os.rename, '{path}', '{other}')\n"),
    });
    let runs = prop::collection::vec(prop::collection::vec(step, 8), 3);
    let mut runner =
        TestRunner::new(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() });
    for _ in 0..25 {
        let (scratch, runs) = (Scratch::new(), runs.new_tree(&mut runner).unwrap().current());
        runs.iter().for_each(|steps| _ = scratch.run(true, &steps.concat()));
        assert_eq!(scratch.run(true, SHOW), scratch.run(false, &(runs.concat().concat() + SHOW)), "{runs:?}");
    }
}

fn the_end_of_a_run_closes_files() {
    let scratch = Scratch::new();
    scratch
        .run(true, "import time\nfile = open('a', 'w')\nfile.write('unflushed')\nwhile True: time.sleep(9)");
    assert_eq!(scratch.run(true, "print(open('a').read())"), "unflushed\n");
}

fn the_desktop_port_changes_real_files() {
    let scratch = Scratch::new();
    let host = TestHost { disk: Disk::whole(scratch.0.path().join("project")), ..TestHost::default() };
    let source = format!(
        "{PRELUDE}{CHANGES}for _ in range(2000): open('a')\nos.chdir('..')\nprint(open('secret').read())"
    );
    assert_eq!(printed(host, &options(&UNIX, "main.py"), &source), "4\n");
    assert_eq!(scratch.run(false, SHOW), CHANGED);
}

fn frozen_code_takes_no_heap() {
    let source = "import gc, sys
def cost():
    gc.collect()
    before = gc.mem_alloc()
    modules.append(__import__('asyncio'))
    gc.collect()
    sys.modules.clear()
    return gc.mem_alloc() - before
modules = []
print(cost(), cost())";
    let costs = printed(TestHost::default(), &options(&PICO, "main.py"), source);
    let costs = Vec::from_iter(costs.split_whitespace().map(|cost| cost.parse::<u32>().unwrap()));
    // The second copy is loaded as any file is.
    assert!(costs[0] + 1500 < costs[1], "{costs:?}");
}

fn tasks_sleep_on_the_boards_clock() {
    let source = "import asyncio, time
async def tick(name, seconds):
    while True:
        await asyncio.sleep(seconds)
        print(name, time.ticks_ms() // 1000)
asyncio.create_task(tick('a', 700))
asyncio.run(tick('b', 1500))";
    let options = limited(Duration::from_secs(2500));
    assert_eq!(printed(TestHost::default(), &options, source), "a 700\na 1400\nb 1500\na 2100\n");
}

fn polling_finds_typed_input() {
    let source = "import asyncio, select, sys
print(asyncio.run(asyncio.StreamReader(sys.stdin).readline()))
while select.select([sys.stdin], [], [], 0.5)[0]:
    print(repr(sys.stdin.read(1)))";
    let input = [Input::Bytes(b"one\nx\r\n".to_vec()), Input::End].into();
    let host = TestHost { input, ..TestHost::default() };
    assert_eq!(printed(host, &options(&PICO, "main.py"), source), "b'one\\n'\n'x'\n'\\n'\n");
}
