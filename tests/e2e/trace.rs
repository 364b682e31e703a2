//! `ferrule run --trace`.

use crate::support::Project;

const PROGRAM: &str = "\
import time
from machine import Pin, Timer
led = Pin('LED', Pin.OUT)
Pin(3, Pin.IN, Pin.PULL_UP)
Timer(period=100, callback=lambda _: led.toggle())
time.sleep(5)
";

fn trace_of(project: &Project) -> String {
    let outcome = project.ferrule(&["run", "main.py", "--for", "450ms", "--trace", "out.vcd"]);
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    std::fs::read_to_string(project.path("out.vcd")).unwrap()
}

/// The times in whole tens of milliseconds, and the levels, of a signal.
fn changes(trace: &str, name: &str) -> Vec<(u64, u8)> {
    let declaration = trace.lines().find(|line| line.ends_with(&format!(" {name} $end"))).unwrap();
    let code = declaration.split(' ').nth(3).unwrap();
    let (mut now, mut changes) = (0, Vec::new());
    for line in trace.lines() {
        match line.split_at(1) {
            ("#", nanos) => now = nanos.parse::<u64>().unwrap() / 10_000_000,
            (level @ ("0" | "1"), signal) if signal == code => changes.push((now, level.parse().unwrap())),
            _ => {}
        }
    }
    changes
}

#[test]
fn a_trace_has_outputs_and_inputs_and_is_the_same_each_time() {
    let project = Project::new(&[("main.py", PROGRAM)]);
    let trace = trace_of(&project);
    assert_eq!(changes(&trace, "LED"), [(0, 0), (10, 1), (20, 0), (30, 1), (40, 0)]);
    assert_eq!(changes(&trace, "GPIO3"), [(0, 0), (0, 1)]);
    let end: u64 = trace.lines().last().unwrap().strip_prefix('#').unwrap().parse().unwrap();
    assert!(end >= 450_000_000, "{end}");
    assert_eq!(trace_of(&project), trace);
}

#[test]
fn a_trace_that_cannot_be_made_is_refused_before_the_run() {
    let project = Project::new(&[("main.py", "print('ran')")]);
    for (args, reason) in [
        (&["main.py"][..], "must end in .vcd"),
        (&["missing/out.vcd"], "cannot write a trace to missing/out.vcd"),
        (&["out.vcd", "--board", "unix"], "not simulated"),
    ] {
        let outcome = project.ferrule(&[&["run", "main.py", "--trace"], args].concat());
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""));
        assert!(outcome.stderr.contains(reason), "{}", outcome.stderr);
    }
    assert_eq!(std::fs::read_to_string(project.path("main.py")).unwrap(), "print('ran')");
}

#[test]
fn pwm_is_traced_until_its_pin_is_taken_away_or_the_run_ends() {
    let source = "import time\nfrom machine import PWM, Pin\n\
        slow = PWM(2, freq=10, duty_u16=20000)\nPWM(4, freq=8, duty_u16=30000)\nPWM(6, freq=500000, duty_u16=30000)\n\
        time.sleep_ms(170)\nslow.duty_u16(65535)\ntime.sleep_ms(100)\nPin(2, Pin.OUT, value=0)\ntime.sleep(3600)";
    let trace = trace_of(&Project::new(&[("main.py", source)]));
    assert_eq!(changes(&trace, "GPIO2"), [(0, 0), (0, 1), (3, 0), (10, 1), (13, 0), (17, 1), (27, 0)]);
    let rises = changes(&trace, "GPIO4").into_iter().filter(|&(_, level)| level == 1);
    assert_eq!(Vec::from_iter(rises.map(|(time, _)| time)), [0, 12, 25, 37]);
    assert_eq!(trace.matches("\nx").count(), 1);
}
