//! Shows a debugged run to the editor: its output in the debug console, and its board in the panel.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use ferrule_boards::Board;
use ferrule_machine::{PartView, PinChange, Stream, Vitals, Wave};
use ferrule_vm::debug::BoardState;
use serde_json::{Value, json};

use super::launch::Launch;
use super::messages;
use crate::lsp::run_events::{Audience, Ending, board_event};
use crate::run::host::Console;
use crate::run::panel::Feed;
use crate::run::pins::Pin;
use crate::run::utf8::Utf8Decoder;

const EDGES_PER_BATCH: usize = 256;

#[derive(Clone)]
pub struct DebugConsole(Rc<RefCell<Shown>>);

struct Shown {
    board: &'static Board,
    audience: Audience,
    panel: Feed,
    skips_sleeps: bool,
    edges: Vec<PinChange>,
    /// Of standard output, and of standard error.
    decoders: [Utf8Decoder; 2],
    /// These go back with the run. The host's counts do not, so only what they gain is taken.
    pins: BTreeMap<u8, Pin>,
    hosts_counts: BTreeMap<u8, u64>,
    is_reading: bool,
}

fn tell(event: Value) {
    messages::event(messages::RUN_EVENT, event);
}

fn start_panel(board: &'static Board) -> Feed {
    Feed::start(board, |frame| tell(board_event(&frame)))
}

impl Shown {
    /// Returns once all that the panel has been given is sent.
    fn flush_panel(&mut self) {
        self.pass_edges();
        self.panel = start_panel(self.board);
    }

    fn pass_edges(&mut self) {
        if !self.edges.is_empty() {
            self.panel.add_edges(self.edges.drain(..));
        }
    }

    fn tell_pins(&mut self) {
        self.audience.pins(self.pins.values().cloned().collect());
    }
}

impl DebugConsole {
    pub fn open(launch: &Launch) -> Self {
        let (board, skips_sleeps) = (launch.options.board, launch.options.fast);
        let audience = Audience::through(tell, launch.started());
        audience.started();
        let (edges, decoders, pins, hosts_counts) = Default::default();
        let panel = start_panel(board);
        Self(Rc::new(RefCell::new(Shown {
            board,
            audience,
            panel,
            skips_sleeps,
            edges,
            decoders,
            pins,
            hosts_counts,
            is_reading: false,
        })))
    }

    /// Whether the program has asked for input, which it is then taken to get.
    pub fn take_request_for_input(&self) -> bool {
        std::mem::take(&mut self.0.borrow_mut().is_reading)
    }

    /// Shows the whole board as it is at a stop.
    pub fn show_board(&self, state: &BoardState, went_back: bool) {
        let shown = &mut *self.0.borrow_mut();
        if went_back {
            shown.flush_panel();
            tell(json!({ "kind": "rewound", "at": state.time.as_micros() as u64 }));
        }
        let changed = state.pins.iter().filter(|it| it.changes > 0).map(|it| {
            let gpio = it.pin.gpio();
            (gpio, Pin { gpio, name: shown.board.pin_label(gpio), high: it.pin.level(), changes: it.changes })
        });
        let had_pins = !std::mem::replace(&mut shown.pins, changed.collect()).is_empty();
        if had_pins || !shown.pins.is_empty() {
            shown.tell_pins();
        }
        let pins = Vec::from_iter(state.pins.iter().map(|it| it.pin));
        let &BoardState { time: at, heap_used, heap_total, .. } = state;
        state.parts.iter().for_each(|view| shown.panel.add_part(view));
        shown.panel.add_vitals(&Vitals { at, wait: Duration::ZERO, heap_used, heap_total, pins: &pins });
        shown.flush_panel();
    }

    pub fn close(&self, ending: Ending) {
        let shown = &mut *self.0.borrow_mut();
        shown.flush_panel();
        shown.audience.ended(ending);
    }
}

impl Console for DebugConsole {
    fn show_output(&mut self, stream: Stream, bytes: &[u8]) {
        let is_error = stream == Stream::Stderr;
        let text = self.0.borrow_mut().decoders[usize::from(is_error)].decode(bytes);
        messages::output(if is_error { "stderr" } else { "stdout" }, &text);
    }

    fn show_pins(&mut self, pins: &[Pin]) {
        let shown = &mut *self.0.borrow_mut();
        for pin in pins {
            let gained = pin.changes - shown.hosts_counts.insert(pin.gpio, pin.changes).unwrap_or(0);
            if gained > 0 {
                let changes = shown.pins.get(&pin.gpio).map_or(0, |own| own.changes) + gained;
                shown.pins.insert(pin.gpio, Pin { changes, ..pin.clone() });
            }
        }
        shown.tell_pins();
    }

    fn request_input(&mut self) {
        let shown = &mut *self.0.borrow_mut();
        shown.is_reading = shown.audience.ask_for_input();
    }

    fn echoes_input(&self) -> bool {
        true
    }

    fn record_wave(&mut self, wave: &Wave) {
        let shown = &mut *self.0.borrow_mut();
        shown.pass_edges();
        shown.panel.add_wave(wave);
    }

    fn record_edge(&mut self, change: PinChange) {
        let shown = &mut *self.0.borrow_mut();
        shown.edges.push(change);
        if shown.edges.len() == EDGES_PER_BATCH {
            shown.pass_edges();
        }
    }

    fn show_part(&mut self, view: &PartView) {
        self.0.borrow().panel.add_part(view);
    }

    fn wants_vitals(&self, wait: Duration) -> bool {
        let shown = &mut *self.0.borrow_mut();
        // The longest wait stands for one for input, which is real in any case.
        let wait = if shown.skips_sleeps && wait < Duration::MAX { Duration::ZERO } else { wait };
        shown.pass_edges();
        shown.panel.wants_vitals(wait)
    }

    fn show_vitals(&mut self, vitals: &Vitals<'_>) {
        self.0.borrow_mut().panel.add_vitals(vitals);
    }
}
