//! What the simulated hardware does to a run as a whole: how long it lives, and what the host sees.

use std::time::Duration;

use ferrule_boards::PICO;
use ferrule_vm::{Outcome, RunOptions};

use crate::host::{Record, TestHost, options};

tests! {
    a_timer_keeps_the_run_alive_unless_it_is_only_fast,
    the_run_ends_with_its_last_one_shot,
    ctrl_c_reaches_a_board_that_only_serves_interrupts,
    a_reset_starts_the_script_again_with_its_files,
    a_reset_ends_a_run_that_is_only_fast,
    a_starved_watchdog_resets_the_board,
    ticks_can_start_near_their_wrap,
    neopixels_get_their_bits_as_pulses,
    the_pico_2_has_its_own_clock_and_registers,
}

fn for_millis(millis: u64) -> RunOptions {
    RunOptions { fast: true, time_limit: Some(Duration::from_millis(millis)), ..options(&PICO, "main.py") }
}

fn only_fast() -> RunOptions {
    RunOptions { fast: true, ..options(&PICO, "main.py") }
}

#[track_caller]
fn run(options: &RunOptions, source: &str) -> Record {
    let (outcome, record) =
        TestHost::default().run(options, format!("from machine import *\nimport time\n{source}"));
    assert_eq!(outcome, Outcome::Finished);
    record
}

#[track_caller]
fn printed(options: &RunOptions, source: &str) -> String {
    String::from_utf8(run(options, source).stdout).unwrap()
}

fn a_timer_keeps_the_run_alive_unless_it_is_only_fast() {
    let source = "led = Pin(25, Pin.OUT)\ntimer = Timer(period=100, callback=lambda _: led.toggle())";
    let changes = run(&for_millis(350), source).pins;
    let seen = Vec::from_iter(changes.iter().map(|change| (change.high, change.at.as_millis())));
    assert_eq!(seen, [(true, 100), (false, 200), (true, 300)]);
    assert_eq!(run(&for_millis(350), source).pins, changes);
    assert_eq!(run(&only_fast(), source).pins, []);
}

fn the_run_ends_with_its_last_one_shot() {
    let source = "timers = [Timer(mode=0, period=50, callback=lambda _, n=n: print(n)) for n in range(3)]";
    let record = run(&options(&PICO, "main.py"), source);
    assert_eq!(record.stdout, b"0\n1\n2\n");
    assert!((49..=50).contains(&record.slept.as_millis()), "{:?}", record.slept);
}

fn ctrl_c_reaches_a_board_that_only_serves_interrupts() {
    for source in [
        "print(1)\nmachine.Timer(freq=1e6)",
        "pin = machine.Pin(2, 1)\npin.irq(machine.Pin.toggle, hard=True)\nprint(1)\npin.on()",
        "print(1)\nmachine.reset()",
        "dog = machine.WDT()\nprint(1)\nwhile True: dog.feed()",
    ] {
        let host = TestHost { interrupt_after: Some(2), ..TestHost::default() };
        let (_, record) = host.run(&options(&PICO, "main.py"), source);
        assert!((2..100).contains(&record.stdout.len()), "{source}");
    }
}

fn a_reset_starts_the_script_again_with_its_files() {
    let source = "with open('log', 'a') as log: log.write('x')\n\
                  print(open('log').read(), reset_cause() == WDT_RESET, time.ticks_ms() < 50, Pin(2)())\n\
                  Pin(2, Pin.OUT).on()\ndeepsleep(1000)";
    assert_eq!(printed(&for_millis(2500), source), "x False True 0\nxx True True 0\nxxx True True 0\n");
}

fn a_reset_ends_a_run_that_is_only_fast() {
    let record = run(&only_fast(), "print(1)\ntry: reset()\nfinally: print(2)");
    assert_eq!(record.stdout, b"1\n");
    assert!(record.stderr.starts_with(b"The board has reset."));
}

fn a_starved_watchdog_resets_the_board() {
    let source = "print(reset_cause())\nif reset_cause() == PWRON_RESET:\n dog = WDT(timeout=20)\n \
                  for _ in range(5): time.sleep_ms(15); dog.feed()\n print('fed')\n disable_irq()\n while True: pass";
    assert_eq!(printed(&for_millis(1000), source), "1\nfed\n3\n");
}

fn ticks_can_start_near_their_wrap() {
    let source = "for ticks in time.ticks_ms, time.ticks_us:\n print(ticks() > 1 << 29)\n\
                  start = time.ticks_ms()\ntime.sleep(1)\n\
                  print(time.ticks_ms(), time.ticks_us() < 1000, time.ticks_diff(time.ticks_ms(), start))";
    assert_eq!(
        printed(&RunOptions { ticks_near_wrap: true, ..only_fast() }, source),
        "True\nTrue\n0 True 1000\n"
    );
}

fn neopixels_get_their_bits_as_pulses() {
    let source = "import neopixel\nstrip = neopixel.NeoPixel(Pin(4), 2)\nstrip.fill((1, 2, 3))\n\
                  strip[-1] = (0xf0, 0x55, 0)\nprint(len(strip), strip[0], strip[1])\nstrip.write()";
    let record = run(&only_fast(), source);
    assert_eq!(record.stdout, b"2 (1, 2, 3) (240, 85, 0)\n");
    let widths = Vec::from_iter(record.pins.chunks(2).map(|pulse| (pulse[1].at - pulse[0].at).as_nanos()));
    assert!(widths.iter().all(|width| [400, 800].contains(width)), "{widths:?}");
    let bytes =
        widths.chunks(8).map(|bits| bits.iter().fold(0, |byte, &width| byte << 1 | u8::from(width == 800)));
    assert_eq!(Vec::from_iter(bytes), [2, 1, 3, 0x55, 0xf0, 0]);
}

fn the_pico_2_has_its_own_clock_and_registers() {
    let options = options(ferrule_boards::find("pico2").unwrap(), "main.py");
    let source = "pin = Pin(3, Pin.OUT)\nmem32[0xD0000018] = 8\nWDT(timeout=16000)\nUART(0, tx=2)\n\
                  print(freq(), pin(), mem32[0x4002801C], I2C(0))";
    assert_eq!(printed(&options, source), "150000000 1 5 I2C(0, freq=400000, scl=5, sda=4, timeout=50000)\n");
}
