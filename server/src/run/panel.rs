//! What an editor's board panel shows, gathered into frames of a bounded size and rate.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use ferrule_boards::Board;
use ferrule_machine::{PartView, PinChange, PinMode, Vitals, Wave};
use serde::{Deserialize, Serialize};

const FRAME_INTERVAL: Duration = Duration::from_millis(50);
/// The edges of one pin that a frame tells apart.
const MAX_EDGES: usize = 32;
const NEVER_POISONED: &str = "nothing panics while it holds the frame";

/// What has changed since the last one. Times are in simulated microseconds.
#[derive(Default, Deserialize, Serialize)]
pub struct Frame {
    /// By GPIO number.
    edges: BTreeMap<u8, Vec<(u64, Level)>>,
    parts: Vec<PartView>,
    sample: Option<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum Level {
    Low,
    High,
    /// Changing too often to list.
    Busy,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Sample {
    at: u64,
    /// How long the program means to sleep from then on.
    wait: u64,
    heap_used: usize,
    heap_total: usize,
    pins: Vec<PinState>,
}

#[derive(Deserialize, Serialize)]
struct PinState {
    gpio: u8,
    name: String,
    /// Empty if the program has not set the pin up.
    mode: String,
    high: bool,
}

fn micros(time: Duration) -> u64 {
    time.as_micros().try_into().unwrap_or(u64::MAX)
}

pub fn mode_name(mode: PinMode) -> &'static str {
    match mode {
        PinMode::Input => "IN",
        PinMode::Output => "OUT",
        PinMode::OpenDrain => "OPEN_DRAIN",
        PinMode::Alternate(ferrule_machine::Function::Unconnected) => "",
        PinMode::Alternate(function) => function.name(),
    }
}

impl Frame {
    /// The last edge is always kept, so that the pin is left at its true level.
    fn add_edge(&mut self, PinChange { gpio, high, at }: PinChange) {
        self.add_level(gpio, at, if high { Level::High } else { Level::Low });
    }

    fn add_level(&mut self, gpio: u8, at: Duration, level: Level) {
        let edges = self.edges.entry(gpio).or_default();
        if edges.len() > MAX_EDGES {
            edges.truncate(MAX_EDGES);
            edges[MAX_EDGES - 1].1 = Level::Busy;
        }
        edges.push((micros(at), level));
    }
}

#[derive(Default)]
struct Pending {
    frame: Option<Frame>,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    pending: Mutex<Pending>,
    changed: Condvar,
}

impl Shared {
    fn pending(&self) -> MutexGuard<'_, Pending> {
        self.pending.lock().expect(NEVER_POISONED)
    }

    fn send_frames(&self, send: impl Fn(Frame)) {
        loop {
            let waited = self.changed.wait_while(self.pending(), |it| it.frame.is_none() && !it.is_closed);
            let Some(frame) = waited.expect(NEVER_POISONED).frame.take() else { return };
            send(frame);
            drop(self.changed.wait_timeout_while(self.pending(), FRAME_INTERVAL, |it| !it.is_closed));
        }
    }
}

/// Sends from a thread of its own, so that the last change arrives whatever the program does next.
pub struct Feed {
    board: &'static Board,
    shared: Arc<Shared>,
    sender: Option<JoinHandle<()>>,
    last_sample: Option<Instant>,
}

impl Feed {
    pub fn start(board: &'static Board, send: impl Fn(Frame) + Send + 'static) -> Self {
        let shared = Arc::<Shared>::default();
        let theirs = shared.clone();
        let sender = Some(std::thread::spawn(move || theirs.send_frames(send)));
        Self { board, shared, sender, last_sample: None }
    }

    fn edit(&self, edit: impl FnOnce(&mut Frame)) {
        let mut pending = self.shared.pending();
        if pending.frame.is_none() {
            self.shared.changed.notify_one();
        }
        edit(pending.frame.get_or_insert_default());
    }

    pub fn add_edge(&self, change: PinChange) {
        self.add_edges([change]);
    }

    pub fn add_edges(&self, changes: impl IntoIterator<Item = PinChange>) {
        self.edit(|frame| changes.into_iter().for_each(|change| frame.add_edge(change)));
    }

    pub fn add_wave(&self, wave: &Wave) {
        match wave.edge_after(wave.since) {
            Some(_) => self.edit(|frame| frame.add_level(wave.gpio, wave.since, Level::Busy)),
            None => self.add_edge(wave.at(wave.since)),
        }
    }

    pub fn add_part(&self, view: &PartView) {
        self.edit(|frame| match frame.parts.iter_mut().find(|it| it.id == view.id) {
            Some(older) => older.clone_from(view),
            None => frame.parts.push(view.clone()),
        });
    }

    pub fn wants_vitals(&self, wait: Duration) -> bool {
        self.last_sample.is_none_or(|last| last.elapsed().saturating_add(wait) >= FRAME_INTERVAL)
    }

    pub fn add_vitals(&mut self, vitals: &Vitals<'_>) {
        self.last_sample = Some(Instant::now());
        let pins =
            vitals.pins.iter().filter(|pin| self.board.simulated_pins().contains(pin.gpio())).map(|pin| {
                PinState {
                    gpio: pin.gpio(),
                    name: self.board.pin_label(pin.gpio()),
                    mode: mode_name(pin.mode()).into(),
                    high: pin.level(),
                }
            });
        let sample = Sample {
            at: micros(vitals.at),
            wait: micros(vitals.wait),
            heap_used: vitals.heap_used,
            heap_total: vitals.heap_total,
            pins: pins.collect(),
        };
        self.edit(|frame| frame.sample = Some(sample));
    }
}

impl Drop for Feed {
    /// Returns once the last frame is sent.
    fn drop(&mut self) {
        self.shared.pending().is_closed = true;
        self.shared.changed.notify_one();
        let _ = self.sender.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fast_pin_is_summed_up_and_ends_at_its_level() {
        let mut frame = Frame::default();
        for time in 0..=1000 {
            frame.add_edge(PinChange { gpio: 2, high: time % 2 == 0, at: Duration::from_micros(time) });
        }
        assert_eq!(frame.edges[&2][30..], [(30, Level::High), (31, Level::Busy), (1000, Level::High)]);
    }
}
