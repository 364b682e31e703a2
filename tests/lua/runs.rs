//! How runs start and end, and what limits them.

use std::time::Duration;

use ferrule_boards::{PICO, UNIX};
use ferrule_lua_vm::Outcome;
use ferrule_machine::{Disk, Input, RunOptions};

use crate::host::TestHost;
use crate::{options, run};

pub const TESTS: &[(&str, fn())] = &[
    ("an error names its line", an_error_names_its_line),
    ("a deep traceback has a gap", a_deep_traceback_has_a_gap),
    ("extra arguments overflow the stack", extra_arguments_overflow_the_stack),
    ("arguments, input and exit", arguments_input_and_exit),
    ("a full heap is an error", a_full_heap_is_an_error),
    ("Ctrl-C reaches every loop", ctrl_c_reaches_every_loop),
    ("long work in a built-in takes time", long_work_takes_time),
    ("deep coroutines count against the heap", deep_coroutines_count_against_the_heap),
    ("nothing catches the end of time", nothing_catches_the_end_of_time),
    ("a board's writes stay in its flash", writes_stay_in_flash),
    ("a damaged chunk does no harm", a_damaged_chunk_does_no_harm),
];

fn an_error_names_its_line() {
    let (outcome, _, errors) =
        run(TestHost::default(), &options(&PICO, "a.lua"), "local function f() error('no', 2) end\nf()");
    let Outcome::Raised(uncaught) = outcome else { panic!("{outcome:?}") };
    assert_eq!((uncaught.frames.last().unwrap().line, &*uncaught.message), (2, "no"));
    let traceback =
        "\t[C]: in function 'error'\n\ta.lua:1: in function 'f'\n\ta.lua:2: in main chunk\n\t[C]: ?\n";
    assert_eq!(errors, format!("lua: a.lua:2: no\nstack traceback:\n{traceback}"));
}

fn a_deep_traceback_has_a_gap() {
    let (_, _, errors) =
        run(TestHost::default(), &options(&PICO, "a.lua"), "function f() return 1 + f() end f()");
    let calls = |count| "\ta.lua:1: in function 'f'\n".repeat(count);
    let levels = format!("{}\t...\n{}\ta.lua:1: in main chunk\n\t[C]: ?\n", calls(10), calls(8));
    assert_eq!(errors, format!("lua: a.lua:1: stack overflow\nstack traceback:\n{levels}"));
}

fn extra_arguments_overflow_the_stack() {
    let source = "local depth = 0
                  local function f(...) depth = depth + 1 return 1 + f(...) end
                  print(select(2, pcall(f, unpack({}, 1, 7000))), depth < 1300)";
    assert_eq!(
        run(TestHost::default(), &options(&UNIX, "a.lua"), source).1,
        "a.lua:2: stack overflow\ttrue\n"
    );
}

fn arguments_input_and_exit() {
    let input = [&b"1"[..], b"2 rest\nmore"].map(|bytes| Input::Bytes(bytes.into())).into();
    let options = RunOptions { argv: vec!["a.lua".into(), "x".into()], ..options(&UNIX, "a.lua") };
    let source = "print(arg[0], arg[1], ..., io.read('*n', '*l', '*a')) pcall(os.exit, 3) print('no')";
    let (outcome, printed, _) = run(TestHost { input, ..TestHost::default() }, &options, source);
    assert_eq!((outcome, &*printed), (Outcome::Exited(3), "a.lua\tx\tx\t12\t rest\tmore\n"));
}

fn a_full_heap_is_an_error() {
    let options = RunOptions { heap_bytes: 64 << 10, ..options(&PICO, "a.lua") };
    let source = "print(xpcall(function() return ('x'):rep(1e6) end, print))\nlocal s = ('x'):rep(1e6)";
    let (outcome, printed, errors) = run(TestHost::default(), &options, source);
    assert_eq!((&*printed, &*errors), ("false\tnot enough memory\n", "lua: not enough memory\n"));
    assert!(matches!(outcome, Outcome::Raised(uncaught) if uncaught.frames[0].line == 2));
    for filler in [
        "t[#t + 1] = 1",
        "t = { t }",
        "t = { t, newproxy(true) } getmetatable(t[2]).__gc = function() local _ = { 1, 2, 3 } end",
        "s = s .. s",
        "s = s:rep(1e9)",
        "local f = t; t = function() return f end",
    ] {
        let source = format!(
            "print(pcall(function() local t, s = {{}}, 'x' while true do {filler} end end))
             for i = 1, 5000 do local garbage = {{ i }} end print('on')"
        );
        assert_eq!(
            run(TestHost::default(), &options, source).1,
            "false\tnot enough memory\non\n",
            "{filler}"
        );
    }
}

fn ctrl_c_reaches_every_loop() {
    for source in [
        "while true do end",
        "repeat until false",
        "for i = 1, math.huge do end",
        "for _ in math.random, 1, 1 do end",
        "local function f() return f() end f()",
        "coroutine.wrap(function() while true do end end)()",
        "string.find(('a'):rep(200), ('a*'):rep(20) .. 'b')",
        "string.rep('x', 1e9)",
        "table.insert({}, -2e9, 1)",
    ] {
        let host = TestHost { interrupt_period: Some(3), ..TestHost::default() };
        let (outcome, _, errors) = run(host, &options(&PICO, "a.lua"), source);
        assert!(matches!(outcome, Outcome::Raised(uncaught) if uncaught.frames.is_empty()), "{source}");
        assert!(errors.contains("interrupted!"), "{source}: {errors}");
    }
}

/// Simulated time is the budget, whose end is when Ctrl-C is noticed.
fn long_work_takes_time() {
    for work in [
        "table.concat(list)",
        "table.maxn(list)",
        "next(emptied)",
        "for _ in pairs(emptied) do end",
        "local _ = digits < longer",
        "tonumber(digits)",
        "local _ = digits + 1",
        "math.abs(digits)",
        "straight()",
    ] {
        let source = format!(
            "local list, emptied, digits = {{}}, {{}}, ('1'):rep(2e4)
             for i = 1, 5000 do list[i], emptied[-i] = '', 1 end
             for key in pairs(emptied) do emptied[key] = nil end
             local longer, straight = digits .. 'x', loadstring(('a = 1 '):rep(2000))
             local start = os.clock() {work} print(os.clock() - start > 250e-6)"
        );
        assert_eq!(run(TestHost::default(), &options(&PICO, "a.lua"), source).1, "true\n", "{work}");
    }
}

fn deep_coroutines_count_against_the_heap() {
    let options = RunOptions { heap_bytes: 2 << 20, ..options(&PICO, "a.lua") };
    let source = "local function dive(n) return n > 0 and dive(n - 1) and 1 end
                  local kept = {}
                  print(pcall(function() for i = 1, 30 do
                    kept[i] = coroutine.wrap(function() dive(5000) coroutine.yield() end) kept[i]()
                  end end))";
    let (_, printed, errors) = run(TestHost::default(), &options, source);
    assert!((printed + &errors).contains("not enough memory"));
}

fn nothing_catches_the_end_of_time() {
    let options = RunOptions { time_limit: Some(Duration::from_millis(50)), ..options(&PICO, "a.lua") };
    let source = "while os.clock() < 0.02 do end print(os.date('%F')) while true do pcall(function() while true do end end) end";
    assert_eq!(
        run(TestHost::default(), &options, source),
        (Outcome::Finished, "2021-01-01\n".into(), String::new())
    );
}

fn writes_stay_in_flash() {
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join("data.txt"), "old").unwrap();
    let host = TestHost { disk: Disk::confined(project.path().into()), ..TestHost::default() };
    let source = "local f = io.open('data.txt', 'a') f:write(' new') f:close()
                  print(io.open('data.txt'):read('*a'), (io.open('../data.txt')), os.getenv('TZ'), (pcall(os.execute, 'true')))";
    assert_eq!(run(host, &options(&PICO, "a.lua"), source).1, "old new\tnil\tnil\tfalse\n");
    assert_eq!(std::fs::read_to_string(project.path().join("data.txt")).unwrap(), "old");
}

/// Each copy with a changed byte is refused, fails, ends or runs out of instructions.
fn a_damaged_chunk_does_no_harm() {
    let source = "
        local chunk = string.dump(function(...)
          local t, sum = { 1, 2, ... }, 0
          for i = 1, #t do sum = sum + t[i] end
          for k, v in ... do t[k] = function() return v .. sum end end
          return t[1](...)
        end)
        local ran = 0
        for _ = 1, 1500 do
          local at = math.random(40, 220)
          local f = loadstring(chunk:sub(1, at - 1) .. string.char(math.random(0, 255)) .. chunk:sub(at + 1))
          if f then
            local co = coroutine.create(setfenv(f, {}))
            debug.sethook(co, error, '', 500)
            coroutine.resume(co, next, { 1 })
            debug.sethook(co)
            ran = ran + 1
          end
        end
        print(ran > 100)";
    let (_, printed, errors) = run(TestHost::default(), &options(&UNIX, "a.lua"), source);
    assert_eq!((&*printed, &*errors), ("true\n", ""));
}
