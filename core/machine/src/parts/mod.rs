//! What is wired to the board's pins. Pins that wires join are one net, whose level follows from
//! the board's outputs, then from the parts', then from the pull-ups. Among equals, low wins.

mod check;
mod hd44780;
mod i2c;
mod part;
mod sensors;
mod simple;
mod spec;
mod ssd1306;
mod view;

use std::collections::VecDeque;
use std::time::Duration;

pub use check::{PartFault, check_parts, part_ids};
use ferrule_boards::Board;
use part::{Device, Drive, Part};
pub use sensors::crc8;
pub use spec::{PartKind, PartSpec, PinId, Step};
pub use view::{PartInput, PartView, Setting};

use crate::{Host, Machine, PinChange, Stream};

#[derive(Clone, Debug)]
struct Net {
    gpios: Vec<u8>,
    /// Places in the list of parts.
    parts: Vec<usize>,
    drive: Drive,
    level: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Parts {
    list: Vec<Part>,
    nets: Vec<Net>,
    /// By GPIO number.
    net_by_gpio: Vec<Option<usize>>,
    /// The steps of all scripts that are still to come, in order, each with its part.
    script: VecDeque<(Duration, usize, Setting)>,
}

impl Parts {
    fn new(specs: &[PartSpec], board: &Board) -> Self {
        let gpio_count = usize::from(board.gpio_count);
        let mut parts = Self { net_by_gpio: vec![None; gpio_count], ..Self::default() };
        let specs =
            specs.iter().zip(part_ids(specs)).filter_map(|(spec, id)| Some((spec, id, spec.pins(board)?)));
        let specs = Vec::from_iter(specs);
        let mut groups = Vec::from_iter(0..gpio_count);
        for (spec, _, pins) in &specs {
            let (PartKind::Wire, &[first, second]) = (spec.kind, &pins[..]) else { continue };
            let (kept, joined) = (groups[usize::from(first)], groups[usize::from(second)]);
            groups.iter_mut().filter(|group| **group == joined).for_each(|group| *group = kept);
        }
        for (place, (spec, id, pins)) in specs.into_iter().enumerate() {
            let nets = Vec::from_iter(pins.iter().map(|&gpio| parts.join(gpio, &groups, place)));
            parts.list.push(Part::new(spec, id, pins, nets, place as u8 + 1));
            for step in spec.steps() {
                let time = Duration::from_nanos((step.at_ms * 1e6).round() as u64);
                parts.script.extend(step.settings().map(|setting| (time, place, setting)));
            }
        }
        parts.script.make_contiguous().sort_by_key(|&(time, ..)| time);
        while let Some((_, place, setting)) = parts.script.pop_front_if(|(time, ..)| time.is_zero()) {
            parts.list[place].apply(&setting);
        }
        parts
    }

    /// Adds a part to the net of a pin, and gives that net. Pins of one group share it.
    fn join(&mut self, gpio: u8, groups: &[usize], part: usize) -> usize {
        let net = self.net_of(gpio).unwrap_or_else(|| {
            let members = (0..groups.len()).filter(|&other| groups[other] == groups[usize::from(gpio)]);
            members.clone().for_each(|member| self.net_by_gpio[member] = Some(self.nets.len()));
            let gpios = members.map(|member| member as u8).collect();
            self.nets.push(Net { gpios, parts: Vec::new(), drive: Drive::Released, level: true });
            self.nets.len() - 1
        });
        self.nets[net].parts.push(part);
        net
    }

    pub(crate) fn net_of(&self, gpio: u8) -> Option<usize> {
        self.net_by_gpio.get(usize::from(gpio)).copied().flatten()
    }

    /// The pins on the net of this one, itself among them. None if no part is on it.
    pub(crate) fn joined_to(&self, gpio: u8) -> &[u8] {
        self.net_of(gpio).map_or(&[], |net| &self.nets[net].gpios)
    }

    fn on_net(&self, net: usize) -> impl Iterator<Item = &Part> {
        self.nets[net].parts.iter().map(|&place| &self.list[place])
    }

    /// Whether a change of one of the board's outputs can lead to a change of an input.
    pub(crate) fn any_answers(&self) -> bool {
        self.list.iter().any(Part::answers)
    }

    /// From 0 to 1, if a potentiometer is on the pin.
    pub(crate) fn voltage(&self, gpio: u8) -> Option<f64> {
        self.on_net(self.net_of(gpio)?).find_map(|part| match part.device {
            Device::Potentiometer(position) => Some(position),
            _ => None,
        })
    }

    pub(crate) fn next_due(&self) -> Option<Duration> {
        let edges = self.list.iter().filter_map(|part| part.answer.next_edge());
        edges.chain(self.script.front().map(|&(time, ..)| time)).min()
    }
}

impl Machine {
    /// Leaves out a part on a pin that the board lacks, and says so if the board has pins at all.
    pub fn with_parts(self, host: &mut dyn Host, specs: &[PartSpec]) -> Self {
        for (spec, id) in specs.iter().zip(part_ids(specs)) {
            if self.board.gpio_count > 0 && spec.pins(self.board).is_none() {
                let note = format!("The part `{id}` is left out: {} lacks its pin.\n", self.board.name);
                host.write(Stream::Stderr, note.as_bytes());
            }
        }
        let parts = Parts::new(specs, self.board);
        for pin in self.pins.iter().filter(|pin| pin.level()) {
            host.pin_sensed(PinChange { gpio: pin.gpio(), high: true, at: self.now });
        }
        self.wired_to(host, parts)
    }

    pub(crate) fn wired_to(mut self, host: &mut dyn Host, parts: Parts) -> Self {
        self.parts = parts;
        (0..self.parts.nets.len()).for_each(|net| self.settle(host, net));
        self
    }

    #[inline]
    pub fn has_parts(&self) -> bool {
        !self.parts.list.is_empty()
    }

    /// A pressed button stands for a finger on its pin.
    pub fn is_touched(&self, gpio: u8) -> bool {
        let is_pressed = |part: &Part| matches!(part.device, Device::Button { pressed: true, .. });
        self.parts.net_of(gpio).is_some_and(|net| self.parts.on_net(net).any(is_pressed))
    }

    pub fn part_views(&self) -> Vec<PartView> {
        self.parts.list.iter().map(Part::view).collect()
    }

    /// Tells the host of the parts that look different.
    pub fn show_parts(&mut self, host: &mut dyn Host) {
        for part in self.parts.list.iter_mut().filter(|part| part.is_stale) {
            let view = part.view();
            if part.shown.as_ref() != Some(&view) {
                host.part_changed(&view);
            }
            (part.shown, part.is_stale) = (Some(view), false);
        }
    }

    pub fn give_part_input(&mut self, host: &mut dyn Host, PartInput { id, setting }: &PartInput) {
        let takes_it = |part: &Part| part.id == *id && part.kind.accepts(setting).is_ok();
        if let Some(place) = self.parts.list.iter().position(takes_it) {
            self.parts.list[place].apply(setting);
            self.settle_part(host, place);
        }
    }

    /// Does what is due by now.
    pub(crate) fn run_parts(&mut self, host: &mut dyn Host) {
        while let Some((_, place, setting)) = self.parts.script.pop_front_if(|(time, ..)| *time <= self.now) {
            self.parts.list[place].apply(&setting);
            self.settle_part(host, place);
        }
        for place in 0..self.parts.list.len() {
            while self.parts.list[place].answer.take_edge(self.now) {
                self.settle_part(host, place);
            }
        }
    }

    fn settle_part(&mut self, host: &mut dyn Host, place: usize) {
        if let Some(&net) = self.parts.list[place].nets.first() {
            self.settle(host, net);
        }
    }

    /// Tells the parts on a net what the board does to it, and gives its pins their level.
    pub(crate) fn settle(&mut self, host: &mut dyn Host, net: usize) {
        let gpios = &self.parts.nets[net].gpios;
        let pins = gpios.iter().map(|&gpio| self.pins[usize::from(gpio)]);
        let (driven, is_pulled_up) =
            (pins.clone().filter_map(|pin| pin.output()).min(), pins.clone().any(|pin| pin.is_pulled_up()));
        let wave =
            gpios.iter().find_map(|&gpio| self.pwm_wave(gpio)).map(|(duty, pulse)| Drive::Wave(duty, pulse));
        let drive = wave.or(driven.map(Drive::Level)).unwrap_or(Drive::Released);
        let before = std::mem::replace(&mut self.parts.nets[net].drive, drive);
        if drive != before {
            for &place in &self.parts.nets[net].parts {
                self.parts.list[place].sense(drive, before == Drive::Level(true), self.now);
            }
        }
        let level = driven
            .or_else(|| self.parts.on_net(net).filter_map(|part| part.drives(net)).min())
            .unwrap_or_else(|| is_pulled_up || self.parts.on_net(net).any(Part::pulls_up));
        for place in 0..self.parts.nets[net].gpios.len() {
            self.change_pin(host, self.parts.nets[net].gpios[place], |pin| pin.outside = Some(level));
        }
        if std::mem::replace(&mut self.parts.nets[net].level, level) != level {
            self.follow_i2c_lines(host, net);
        }
    }
}
