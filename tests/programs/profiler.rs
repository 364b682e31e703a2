//! The profiler, against what the program itself can measure.

use std::time::Duration;

use ferrule_boards::PICO;
use ferrule_vm::profiling::{Cause, Cost, FunctionProfile, LineProfile, Profile};
use ferrule_vm::{Outcome, RunOptions};

use crate::host::{Record, TestHost, options};

tests! {
    each_line_takes_what_mem_alloc_says,
    a_line_takes_what_the_ticks_say,
    a_loop_pays_for_its_own_test,
    functions_have_their_own_and_their_inclusive_costs,
    tasks_threads_and_handlers_pay_for_themselves,
    machine_code_is_profiled_by_line,
    a_memory_error_has_its_cause_and_its_holders,
    a_run_that_is_cut_short_or_reset_has_a_profile,
    a_program_cannot_tell_that_it_is_profiled,
}

/// Also checks that the sums agree.
fn run(host: TestHost, options: &RunOptions, source: &str) -> (Outcome, Record, Profile) {
    let record = host.record.clone();
    let (outcome, _, profile) = ferrule_vm::run_and_profile(options, source.as_bytes(), Box::new(host), true);
    let profile = profile.unwrap();
    let (mut by_line, mut by_function, heap) = (profile.outside, profile.outside, profile.heap);
    profile.lines.iter().for_each(|line| by_line += line.cost);
    profile.functions.iter().for_each(|function| by_function += function.cost);
    assert_eq!([by_line, by_function], [profile.total; 2]);
    assert_eq!(heap.start as i64 + profile.total.bytes - heap.collected as i64, heap.end as i64);
    assert_eq!(profile.samples.iter().map(|sample| sample.max).max(), Some(heap.peak));
    (outcome, record.take(), profile)
}

/// The numbers that it printed, and its profile.
fn profile(source: &str) -> (Vec<i64>, Profile) {
    let options =
        RunOptions { fast: true, time_limit: Some(Duration::from_millis(200)), ..options(&PICO, "main.py") };
    let (_, record, profile) = run(TestHost::default(), &options, source);
    let printed = String::from_utf8(record.stdout).unwrap();
    (printed.split_whitespace().map(|number| number.parse().unwrap()).collect(), profile)
}

fn line(profile: &Profile, number: u32) -> &LineProfile {
    profile.lines.iter().find(|line| line.at.file == "main.py" && line.at.line == number).unwrap()
}

fn function<'a>(profile: &'a Profile, name: &str) -> &'a FunctionProfile {
    profile.functions.iter().find(|function| function.at.function == name).unwrap()
}

fn each_line_takes_what_mem_alloc_says() {
    let statements = [
        "y = x * 1.5 + 2",
        "y = (x, x)",
        "y = 7 ** (x * 30) + 1",
        "y = [i * 0.5 for i in range(x * 20)]",
        "while items: items.pop()",
        "items.extend(range(500))",
        "y = ' '.join(str(i) for i in items)",
        "y = {i: i for i in items}",
        "import asyncio",
    ];
    for statement in statements {
        let (printed, profile) = profile(&format!(
            "import gc\ndef f(x, items):\n before = gc.mem_alloc()\n {statement}\n print(gc.mem_alloc() - before)\n\
             gc.disable()\nf(3, [0] * 100)"
        ));
        assert_ne!(printed, [0], "{statement}");
        assert_eq!(printed, [line(&profile, 4).cost.bytes], "{statement}");
    }
}

fn a_line_takes_what_the_ticks_say() {
    let (printed, profile) = profile(
        "import time\nstart = time.ticks_us()\nx = sum(i * i for i in range(900))\nprint(time.ticks_us() - start)\n\
         time.sleep_ms(30)\ny = 1",
    );
    assert!(
        (line(&profile, 3).cost.time_ns as i64 / 1000 - printed[0]).abs() < 15,
        "{printed:?} {profile:?}"
    );
    let Cost { time_ns, sleep_ns, .. } = line(&profile, 5).cost;
    assert_eq!((time_ns / 100_000, sleep_ns), (300, 30_000_000));
    // A constant and a store.
    assert_eq!(line(&profile, 6).cost.time_ns, 1750);
}

fn a_loop_pays_for_its_own_test() {
    let (_, profile) = profile("def f(n):\n while n * 0.5 < 5:\n  n += 1\nf(0)");
    assert_eq!([2, 3].map(|number| line(&profile, number).cost.bytes), [11 * 16, 0]);
}

fn functions_have_their_own_and_their_inclusive_costs() {
    let (_, profile) = profile(
        "def leaf():\n return bytearray(160)\ndef down(n):\n x = n * 0.5\n return down(n - 1) if n else leaf()\n\
         def items():\n yield leaf()\n yield 1\nkept = down(3)\nlist(items())\nleaf()",
    );
    let costs = |name| {
        let function = function(&profile, name);
        (function.calls, function.cost.bytes, function.inclusive.bytes)
    };
    assert_eq!(["leaf", "down", "items"].map(costs), [(3, 528, 528), (4, 64, 240), (1, 0, 176)]);
    assert_eq!([2, 4].map(|number| line(&profile, number).live), [176, 0]);
}

fn tasks_threads_and_handlers_pay_for_themselves() {
    let (_, profile) = profile(
        "import asyncio, _thread, time, machine\n\
         def soft(_): bytearray(16)\n\
         def hard(_): time.sleep_us(700)\n\
         def thread(): bytearray(32)\n\
         async def task(): bytearray(48); await asyncio.sleep_ms(40)\n\
         machine.Timer(mode=0, period=5, callback=soft); machine.Timer(mode=0, period=9, callback=hard, hard=True)\n\
         _thread.start_new_thread(thread, ())\n\
         time.sleep_ms(20)\n\
         asyncio.run(task())",
    );
    assert_eq!(
        [2, 3, 4].map(|number| function(&profile, ["soft", "hard", "thread"][number - 2]).cost.bytes),
        [32, 0, 48]
    );
    assert!(function(&profile, "task").cost.bytes >= 64);
    assert_eq!(function(&profile, "hard").cost.time_ns / 100_000, 7);
    assert_eq!([8, 9].map(|number| line(&profile, number).cost.time_ns.div_ceil(1_000_000) / 2), [10, 20]);
    assert!(profile.lines.iter().all(|line| line.at.file == "main.py"));
}

fn machine_code_is_profiled_by_line() {
    let (_, profile) = profile(
        "@micropython.asm_thumb\ndef spin(r0):\n label(a)\n sub(r0, 1)\n bne(a)\n\
         @micropython.viper\ndef fill(n: int):\n while n:\n  n -= 1\n  bytearray(16)\n\
         @micropython.native\ndef halve(x):\n return x * 0.5\n\
         spin(12500); fill(10); halve(3)",
    );
    assert_eq!([4, 5].map(|number| (line(&profile, number).cost.time_ns + 5000) / 10_000), [10, 20]);
    assert_eq!([10, 13].map(|number| line(&profile, number).cost.bytes), [320, 16]);
    assert_eq!(["spin", "fill", "halve"].map(|name| function(&profile, name).calls), [1; 3]);
}

fn a_memory_error_has_its_cause_and_its_holders() {
    let fill = "def f():\n kept = [None] * 100\n for i in range(50): kept[i] = bytearray(4000)\n";
    let cases = [
        (" bytearray(90_000)", Cause::Size, 50),
        (" kept[:50] = [kept[i] for i in range(0, 50, 2)]; bytearray(90_000)", Cause::Fragmentation, 25),
        (" import micropython; micropython.heap_lock(); bytearray(9)", Cause::Locked, 50),
        (" import gc; gc.disable(); kept.clear(); bytearray(90_000)", Cause::Disabled, 0),
    ];
    for (statement, cause, buffers) in cases {
        let (_, profile) =
            profile(&format!("{fill}{statement}\nfor _ in 1, 2:\n try: f()\n except MemoryError: break"));
        let [failure] = &profile.memory_errors[..] else { panic!("{statement}") };
        assert_eq!((failure.at.as_ref().unwrap().line, failure.cause), (4, cause));
        let held = failure.holders.iter().find(|holder| holder.at.as_ref().is_some_and(|at| at.line == 3));
        assert_eq!(held.map_or(0, |holder| holder.bytes), buffers * 4016, "{statement}");
        assert_eq!(
            failure.holders.iter().map(|holder| holder.bytes).sum::<u64>() + failure.free,
            profile.heap.size
        );
    }
}

fn a_run_that_is_cut_short_or_reset_has_a_profile() {
    let (_, endless) = profile("while True:\n bytearray(5000)");
    assert!(
        endless.heap.collections > 5 && endless.total.time_ns >= 200_000_000 && endless.samples.len() <= 500
    );
    let (_, reset) =
        profile("import machine, time\nkept = bytearray(1600)\ntime.sleep_ms(70)\nmachine.reset()");
    assert_eq!((function(&reset, "<module>").calls, line(&reset, 2).cost.bytes / 1600), (2, 2));
    assert_eq!(profile("x = (").1.lines, []);
}

fn a_program_cannot_tell_that_it_is_profiled() {
    let programs = [
        include_str!("assembler/hardware.py"),
        include_str!("asyncio/cancelling.py"),
        include_str!("machine/interrupts.py"),
        include_str!("threads/second_core.py"),
        "import gc\nx = [(i * 0.5, 9 ** i) for i in range(99)]\ngc.threshold(3000)\nx = [str(i) for i in x]",
    ];
    for program in programs {
        let source = format!(
            "{program}\nimport gc, sys, time\nprint(gc.mem_alloc(), time.ticks_us(), id([]))\nwhile 1 / 0:\n pass"
        );
        let options = RunOptions { fast: true, ..options(&PICO, "main.py") };
        let (outcome, plain) = TestHost::default().run(&options, &source);
        let (profiled_outcome, profiled, _) = run(TestHost::default(), &options, &source);
        assert!(
            matches!(&outcome, Outcome::Raised(error) if error.message.starts_with("Zero")),
            "{outcome:?}"
        );
        assert_eq!((profiled_outcome, profiled.stdout), (outcome, plain.stdout));
    }
}
