//! What the host sees of PIO, and how runs with state machines end.

use std::time::Duration;

use ferrule_boards::PICO;
use ferrule_vm::{Outcome, RunOptions};

use crate::host::{TestHost, options};

tests! {
    a_machine_outlives_the_script_and_its_edges_are_exact,
    a_run_ends_when_its_machines_have_stalled,
    a_machine_follows_the_system_clock,
    ctrl_c_reaches_blocking_calls,
}

/// Starts `sm` with a program that can set pin 2.
fn script(program: &str, hertz: u32, rest: &str) -> String {
    format!(
        "import time\n@rp2.asm_pio(set_init=rp2.PIO.OUT_LOW)\ndef program(): {program}\n\
         sm = rp2.StateMachine(0, program, freq={hertz}, set_base=2)\nsm.active(1)\n{rest}"
    )
}

/// The nanoseconds from each edge to the next.
fn gaps(source: String, time_limit: Option<Duration>) -> Vec<u128> {
    let options = RunOptions { time_limit, ..options(&PICO, "main.py") };
    let (outcome, record) = TestHost::default().run(&options, source);
    assert_eq!(outcome, Outcome::Finished);
    assert!(
        record
            .pins
            .iter()
            .zip([true, false].iter().cycle())
            .all(|(it, &high)| (it.gpio, it.high) == (2, high))
    );
    record.pins.windows(2).map(|pair| (pair[1].at - pair[0].at).as_nanos()).collect()
}

fn a_machine_outlives_the_script_and_its_edges_are_exact() {
    let source = script("set(pins, 1)[9]; set(pins, 0)[29]", 2000, "");
    let gaps = gaps(source, Some(Duration::from_secs(1)));
    assert!(gaps.len() >= 96, "{}", gaps.len());
    assert!(gaps.chunks_exact(2).all(|pair| pair == [5_000_000, 15_000_000]), "{gaps:?}");
}

fn a_run_ends_when_its_machines_have_stalled() {
    let source = script("pull(); set(pins, 1)[2]; set(pins, 0)", 125_000_000, "sm.put(0)");
    assert_eq!(gaps(source, None), [24]);
}

fn a_machine_follows_the_system_clock() {
    let rest = "sm.put(0)\ntime.sleep(1)\nmachine.freq(250_000_000)\nsm.put(0)";
    let gaps = gaps(script("pull(); set(pins, 1); set(pins, 0)", 2000, rest), None);
    assert_eq!((gaps.len(), gaps[0], gaps[2]), (3, 500_000, 250_000));
}

fn ctrl_c_reaches_blocking_calls() {
    // The second is a loop that cannot be skipped.
    for program in ["wait(1, gpio, 9)", "jmp(x_dec, 1); label(1); mov(y, x)"] {
        for call in ["sm.get()", "sm.put(bytes(9))", "time.sleep(1000)"] {
            let host = TestHost { interrupt_after: Some(1), ..TestHost::default() };
            let source = script(program, 125_000_000, &format!("print()\n{call}"));
            let (outcome, _) = host.run(&RunOptions { fast: true, ..options(&PICO, "main.py") }, source);
            let is_interrupted =
                matches!(&outcome, Outcome::Raised(it) if it.message.starts_with("KeyboardInterrupt"));
            assert!(is_interrupted, "{program}, {call}: {outcome:?}");
        }
    }
}
