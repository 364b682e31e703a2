//! The boards beside the Pico as whole runs: with parts, through resets, and asleep.

use std::time::Duration;

use ferrule_machine::{PartKind, PartSpec, PartView, PinId, Step};
use ferrule_vm::{Outcome, RunOptions};

use crate::host::{TestHost, options};

tests! {
    each_port_tells_its_own_reset_causes,
    memory_and_the_calendar_outlast_a_deep_sleep,
    a_pin_wakes_an_esp32,
    an_alarm_ends_a_deep_sleep,
    an_esp32s_timers_and_watchdog_stand_still_in_a_light_sleep,
    a_sleep_without_a_time_lasts_until_an_interrupt,
    a_level_interrupts_for_as_long_as_it_lasts,
    every_port_drives_the_parts,
    the_esp8266_has_a_display_driver,
    toggled_pins_reach_an_i2c_part,
    a_wire_brings_spi_back,
    a_button_touches_a_pad,
}

fn pin(name: &str) -> Option<PinId> {
    Some(name.parse().map_or_else(|_| PinId::Name(name.into()), PinId::Number))
}

fn part(kind: PartKind, name: &str) -> PartSpec {
    PartSpec { kind, pin: pin(name), ..PartSpec::default() }
}

fn on_bus(kind: PartKind, [scl, sda]: [&str; 2]) -> PartSpec {
    PartSpec { kind, scl: pin(scl), sda: pin(sda), ..PartSpec::default() }
}

/// It is held down between two times, in milliseconds.
fn button(name: &str, from: f64, to: f64) -> PartSpec {
    let step = |at_ms, pressed| Step { at_ms, pressed: Some(pressed), ..Step::default() };
    PartSpec { script: Some(vec![step(from, true), step(to, false)]), ..part(PartKind::Button, name) }
}

#[track_caller]
fn run(board: &str, parts: &[PartSpec], source: &str) -> (String, Vec<PartView>) {
    let board = ferrule_boards::find(board).unwrap();
    assert_eq!(ferrule_machine::check_parts(parts, board), Ok(()));
    let time_limit = Some(Duration::from_secs(20));
    let options = RunOptions { time_limit, parts: parts.to_vec(), ..options(board, "main.py") };
    let (host, source) = (TestHost::default(), format!("from machine import *\nimport time\n{source}"));
    let record = host.record.clone();
    let (outcome, views, _) = ferrule_vm::run_and_profile(&options, source.as_bytes(), Box::new(host), false);
    assert_eq!(outcome, Outcome::Finished, "{}", board.name);
    (String::from_utf8(record.take().stdout).unwrap(), views)
}

fn each_port_tells_its_own_reset_causes() {
    let source = "import os\nstep = len(os.listdir())\nopen(str(step), 'w').close()\nprint(reset_cause(), end=' ')\n\
                  [reset, lambda: deepsleep(10), lambda: (WDT(), time.sleep(10)), int][step - FILES]()";
    for (board, causes) in
        [("pico", "1 3 3 3 "), ("esp32", "1 2 4 3 "), ("esp8266", "0 4 5 3 "), ("pyboard", "1 2 4 3 ")]
    {
        let files = run(board, &[], "import os\nprint(len(os.listdir()), end='')").0;
        assert_eq!(run(board, &[], &source.replace("FILES", &files)).0, causes, "{board}");
    }
}

fn memory_and_the_calendar_outlast_a_deep_sleep() {
    let source = "rtc = RTC()\nprint(rtc.memory(), time.time(), time.ticks_ms())\nrtc.memory(rtc.memory() + b'x')\ndeepsleep(8000)";
    for board in ["esp32", "esp8266"] {
        assert_eq!(run(board, &[], source).0, "b'' 0 0\nb'x' 8 0\nb'xx' 16 0\n");
    }
    let source = "import esp32\nstore = esp32.NVS('a')\nif reset_cause() == PWRON_RESET:\n \
                  store.set_i32('n', 7)\n Pin(4, Pin.OUT, value=1, hold=True)\n Pin(5, Pin.OUT, value=1)\n deepsleep(1)\n\
                  print(store.get_i32('n'), Pin(4)(), Pin(5)(), wake_reason() == TIMER_WAKE)";
    assert_eq!(run("esp32c3", &[], source).0, "7 1 0 True\n");
}

fn a_pin_wakes_an_esp32() {
    for (setup, woken) in [
        ("esp32.wake_on_ext0(pin, esp32.WAKEUP_ALL_LOW)", "2 ()"),
        ("pin.irq(trigger=Pin.WAKE_LOW, wake=DEEPSLEEP)", "2 ()"),
        ("esp32.wake_on_ext1([pin], esp32.WAKEUP_ALL_LOW)", "3 (4,)"),
    ] {
        let source = format!(
            "import esp32\nprint(time.time(), wake_reason(), wake_pins())\npin = Pin(4, Pin.IN, Pin.PULL_UP)\n{setup}\ndeepsleep()"
        );
        assert_eq!(run("esp32", &[button("4", 3000.0, 3050.0)], &source).0, format!("0 0 ()\n3 {woken}\n"));
    }
}

fn an_alarm_ends_a_deep_sleep() {
    let source = "print(time.time())\nRTC().irq(trigger=RTC.ALARM0, wake=DEEPSLEEP)\nRTC().alarm(RTC.ALARM0, 12000)\ndeepsleep()";
    assert_eq!(run("esp8266", &[], source).0, "0\n12\n");
    let source = "import pyb\nprint(time.localtime()[5])\npyb.RTC().wakeup(12000)\npyb.standby()";
    assert_eq!(run("pyboard", &[], source).0, "0\n12\n");
}

fn an_esp32s_timers_and_watchdog_stand_still_in_a_light_sleep() {
    let source = "WDT(timeout=500)\nTimer(0, mode=0, period=100, callback=lambda _: print(time.ticks_ms()))\nlightsleep(2000)";
    assert_eq!(run("esp32", &[], source).0, "2100\n");
}

fn a_sleep_without_a_time_lasts_until_an_interrupt() {
    for (board, name) in [("pico", "14"), ("pyboard", "SW")] {
        let source = format!(
            "pin = Pin({}, Pin.IN, Pin.PULL_UP)\npin.irq(id, Pin.IRQ_FALLING)\nlightsleep()\nprint(time.ticks_ms())\n\
             pin.irq(None)\nlightsleep()\nprint('woke')",
            python_id(name)
        );
        assert_eq!(run(board, &[button(name, 1234.0, 1300.0)], &source).0, "1234\n");
    }
}

fn a_level_interrupts_for_as_long_as_it_lasts() {
    let source = "calls = 0\ndef low(pin):\n global calls\n calls += 1\nirq = Pin(14, Pin.IN, Pin.PULL_UP).irq(low, 1, hard=True)\n\
                  time.sleep_ms(11)\nprint(time.ticks_ms(), calls > 100, irq.flags())\nirq.trigger(0)";
    assert_eq!(run("pico", &[button("14", 10.0, 15.0)], source).0, "15 True 1\n");
}

fn python_id(name: &str) -> String {
    if name.parse::<u8>().is_ok() { name.into() } else { format!("{name:?}") }
}

fn every_port_drives_the_parts() {
    for (board, [servo, sensor, scl, sda, analog], adc) in [
        ("esp32", ["4", "5", "22", "21", "34"], "34"),
        ("esp32s3", ["4", "5", "47", "48", "1"], "1"),
        ("esp32c3", ["4", "5", "9", "8", "0"], "0"),
        ("esp8266", ["12", "13", "5", "4", "A0"], "0"),
        ("pyboard", ["X1", "Y1", "X9", "X10", "X19"], "'X19'"),
    ] {
        let parts = [
            part(PartKind::Servo, servo),
            part(PartKind::Dht22, sensor),
            on_bus(PartKind::Ssd1306, [scl, sda]),
            PartSpec { value: Some(0.25), ..part(PartKind::Potentiometer, analog) },
        ];
        let [servo, sensor, scl, sda] = [servo, sensor, scl, sda].map(python_id);
        let source = format!(
            "import dht\nPWM(Pin({servo}), freq=50).duty_ns(1_500_000)\nsensor = dht.DHT22(Pin({sensor}))\nsensor.measure()\n\
             print(sensor.humidity(), SoftI2C(Pin({scl}), Pin({sda})).scan(), round(ADC({adc}).read_u16() / 65535, 2))"
        );
        let (printed, views) = run(board, &parts, &source);
        assert_eq!(printed, "50.0 [60] 0.25\n", "{board}");
        assert!((views[0].angle.unwrap() - 90.0).abs() < 2.0, "{board}: {:?}", views[0].angle);
    }
}

fn the_esp8266_has_a_display_driver() {
    let source = "import ssd1306\noled = ssd1306.SSD1306_I2C(128, 64, I2C(Pin(5), Pin(4)))\noled.hline(1, 9, 3, 1)\noled.show()";
    let pixels = run("esp8266", &[on_bus(PartKind::Ssd1306, ["5", "4"])], source).1.remove(0).pixels;
    assert_eq!((&pixels[9][..5], pixels.concat().matches('#').count()), (".###.", 3));
}

fn toggled_pins_reach_an_i2c_part() {
    let source = "
scl, sda = Pin(5, Pin.OPEN_DRAIN, value=1), Pin(4, Pin.OPEN_DRAIN, value=1)
def start(): sda(1); scl(1); sda(0); scl(0)
def stop(): sda(0); scl(1); sda(1)
def exchange(word):
    seen = 0
    for place in range(8, -1, -1):
        sda(word >> place & 1); scl(1); seen = seen << 1 | sda(); scl(0)
    return seen
def write(*data): return [not exchange(byte << 1 | 1) & 1 for byte in data]
start(); print(write(0x49 << 1)); stop()
start(); print(write(0x48 << 1, 2, 0x5a)); stop()
start(); write(0x48 << 1, 1); start(); write(0x48 << 1 | 1)
print(hex(exchange(0x1fe) >> 1), hex(exchange(0x1ff) >> 1)); stop()
print(sda(), SoftI2C(scl, sda).readfrom_mem(0x48, 2, 1))";
    let device = PartSpec {
        address: Some(0x48),
        registers: Some(vec![vec![1, 0xa7]]),
        ..on_bus(PartKind::I2cDevice, ["5", "4"])
    };
    for board in ["pico", "esp32"] {
        let printed = run(board, std::slice::from_ref(&device), source).0;
        assert_eq!(printed, "[False]\n[True, True, True]\n0xa7 0x5a\n1 b'Z'\n");
    }
}

fn a_wire_brings_spi_back() {
    let wire = PartSpec { to: pin("12"), ..part(PartKind::Wire, "13") };
    assert_eq!(run("esp32", &[wire], "print(SPI(1).read(2, 0x41))").0, "b'AA'\n");
}

fn a_button_touches_a_pad() {
    let source = "pad = TouchPad(Pin(4))\nfree = pad.read()\ntime.sleep_ms(15)\nprint(pad.read() < free, pad.read() > free)";
    for (board, falls) in [("esp32", "True False\n"), ("esp32s3", "False True\n")] {
        assert_eq!(run(board, &[button("4", 10.0, 20.0)], source).0, falls);
    }
}
