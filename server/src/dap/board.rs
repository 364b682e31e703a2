//! The Board scope: time, heap, pins, timers and parts, as rows that cannot be changed.

use std::time::Duration;

use ferrule_boards::Board;
use ferrule_vm::debug::{BoardState, Handler, PinState, TimerState};
use serde_json::{Value, json};

use crate::run::panel::mode_name;

#[derive(Clone)]
pub struct Row {
    pub name: String,
    pub value: String,
    pub rows: Vec<Row>,
}

fn row(name: impl Into<String>, value: impl ToString) -> Row {
    Row { name: name.into(), value: value.to_string(), rows: Vec::new() }
}

fn group(name: &str, state: &str, rows: Vec<Row>) -> Row {
    let value = if rows.is_empty() { "none".into() } else { format!("{} {state}", rows.len()) };
    Row { rows, ..row(name, value) }
}

fn millis(time: Duration) -> String {
    format!("{} ms", time.as_micros() as f64 / 1000.0)
}

fn calls(handler: Option<&Handler>) -> Option<String> {
    handler.map(|it| format!("calls {}{}", it.name, if it.is_hard { " (hard)" } else { "" }))
}

/// Unless the program has left it alone.
fn pin_row(state: &PinState, board: &Board) -> Option<Row> {
    let (pin, mode) = (state.pin, mode_name(state.pin.mode()));
    let details = [
        Some(mode.to_owned()),
        pin.pull_up.then(|| "PULL_UP".into()),
        state.pwm.map(|(hertz, duty)| format!("{hertz} Hz, duty_u16 {duty}")),
        calls(state.handler.as_ref()),
    ];
    let value =
        format!("{} ({})", u8::from(pin.level()), Vec::from_iter(details.into_iter().flatten()).join(", "));
    (!mode.is_empty() && board.simulated_pins().contains(pin.gpio()))
        .then(|| row(board.pin_label(pin.gpio()), value))
}

fn timer_row((index, timer): (usize, &TimerState)) -> Row {
    let mode = timer.period.map_or("once".into(), |period| format!("every {}", millis(period)));
    let details =
        [Some(mode), Some(format!("due in {}", millis(timer.due_in))), calls(timer.handler.as_ref())];
    row(format!("timer {index}"), Vec::from_iter(details.into_iter().flatten()).join(", "))
}

fn part_row(view: Value) -> Row {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let is_shown = |(name, value): &(&String, &Value)| {
        !["id", "kind", "pixels"].contains(&name.as_str())
            && ![json!(null), json!([]), json!({})].contains(value)
    };
    let facts = view.as_object().into_iter().flatten().filter(is_shown);
    Row {
        rows: facts.map(|(name, value)| row(name, value)).collect(),
        ..row(text(&view["id"]), text(&view["kind"]))
    }
}

pub fn rows(state: &BoardState, board: &Board) -> Vec<Row> {
    let heap = vec![
        row("used", state.heap_used),
        row("free", state.heap_total - state.heap_used),
        row("total", state.heap_total),
        row("largest free block", state.largest_free),
        row("locked", if state.is_heap_locked { "True" } else { "False" }),
    ];
    vec![
        row("board", board.title),
        row("time", millis(state.time)),
        Row { rows: heap, ..row("heap", format!("{} of {} bytes used", state.heap_used, state.heap_total)) },
        group("pins", "set up", state.pins.iter().filter_map(|pin| pin_row(pin, board)).collect()),
        group("timers", "running", state.timers.iter().enumerate().map(timer_row).collect()),
        group("parts", "wired", state.parts.iter().map(|view| part_row(json!(view))).collect()),
    ]
}
