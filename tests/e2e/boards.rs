//! Each board's pins and buses, as the editor judges them and as a run has them.

use std::collections::BTreeSet;

use ferrule_boards::{BOARDS, Board, Port};
use serde_json::Value;

use crate::support::Project;

const PRELUDE: &str = "import machine
from machine import ADC, I2C, PWM, SPI, UART, Pin, Timer
def attempt(line, action):
    try:
        action()
    except Exception:
        print(line)
";

/// Every pin, and some that are none, put to each use; and each bus by its id.
fn uses(board: &Board) -> Vec<String> {
    let ids = (0..=board.gpio_count).map(|gpio| match board.port {
        Port::Stm32 => format!("{:?}", (board.pins.name)(gpio)),
        _ => gpio.to_string(),
    });
    let mut patterns = vec![
        "Pin(@)",
        "Pin(@, Pin.OUT)",
        "Pin(@).irq(None)",
        "PWM(Pin(@)).deinit()",
        "ADC(Pin(@))",
        "ADC(@)",
    ];
    patterns.extend(match board.port {
        Port::Rp2 => &["I2C(0, scl=Pin(@))", "SPI(1, mosi=Pin(@))", "UART(1, tx=Pin(@))"][..],
        Port::Esp32 => {
            &["SPI(1, sck=Pin(@))", "UART(1, tx=Pin(@), rx=Pin(4))", "UART(1, tx=Pin(4), rx=Pin(@))"]
        }
        _ => &[],
    });
    patterns.extend(board.has_any("esp32-original").then_some("machine.DAC(Pin(@))"));
    patterns.extend(board.has_any("esp32-original esp32s3").then_some("machine.TouchPad(Pin(@))"));
    let mut uses = Vec::from_iter(ids.flat_map(|id| patterns.iter().map(move |it| it.replace('@', &id))));
    for class in ["I2C", "SPI", "UART", "Timer"]
        .into_iter()
        .filter(|it| board.peripheral(&format!("machine.{it}")).is_some())
    {
        uses.extend((0..8).map(|id| format!("{class}({id})")));
    }
    uses
}

#[test]
fn a_bad_pin_error_is_where_the_run_fails() {
    for board in BOARDS.iter().filter(|board| !board.hosted) {
        let (first, uses) = (PRELUDE.lines().count() + 1, uses(board));
        let lines = (first..).zip(&uses).map(|(line, used)| format!("attempt({line}, lambda: {used})\n"));
        let project = Project::new(&[("main.py", &(PRELUDE.to_owned() + &String::from_iter(lines)))]);

        let checked = project.ferrule(&["check", "--format=json", "--board", board.name]);
        let found: Vec<Value> = serde_json::from_str(&checked.stdout).unwrap();
        let errors = found.iter().filter(|it| it["code"] == "bad-pin" && it["severity"] == "error");
        let reported =
            BTreeSet::from_iter(errors.map(|it| &uses[it["line"].as_u64().unwrap() as usize - first]));

        let run = project.ferrule(&["run", "main.py", "--fast", "--heap=1M", "--board", board.name]);
        assert_eq!(run.code, Some(0), "{run:?}");
        let failed =
            BTreeSet::from_iter(run.stdout.lines().map(|line| &uses[line.parse::<usize>().unwrap() - first]));
        assert!(failed.len() > 10 && failed.len() < uses.len());
        let (needless, missed) = (&reported - &failed, &failed - &reported);
        assert!(
            needless.is_empty() && missed.is_empty(),
            "{}: reports {needless:?} and misses {missed:?}",
            board.name
        );
    }
}

#[test]
fn a_trace_has_the_boards_own_pins() {
    let config = "board = 'pyboard'\nparts = [{ kind = 'button', pin = 'SW', script = [{ at_ms = 5, pressed = true }] }]";
    let project =
        Project::new(&[("ferrule.toml", config), ("main.py", "pyb.Switch().callback(pyb.LED(1).on)")]);
    assert_eq!(project.ferrule(&["run", "main.py", "--for=1s", "--trace", "pins.vcd"]).code, Some(0));
    let trace = std::fs::read_to_string(project.path("pins.vcd")).unwrap();
    let code = |name: &str| {
        trace.lines().find(|line| line.contains(&format!(" {name} "))).unwrap().split(' ').nth(3).unwrap()
    };
    let changes = trace.rsplit("$end").next().unwrap().lines();
    let levels = |name| {
        String::from_iter(
            changes.clone().filter_map(|line| line.strip_suffix(code(name)).filter(|it| it.len() == 1)),
        )
    };
    assert_eq!([levels("X17"), levels("LED_RED"), levels("X1")], ["10", "1", ""]);
    assert!(!trace.contains("C14"));
}
