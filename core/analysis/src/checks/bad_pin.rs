//! ## `bad-pin`
//!
//! A pin, bus or timer that the board lacks, or a pin that cannot do what is asked of it. An error, or a
//! warning where the firmware accepts it and the hardware does not.
//!
//! ```python
//! from machine import ADC, Pin
//! soil = ADC(Pin(22))
//! ```
//!
//! ```python
//! from machine import ADC, Pin
//! soil = ADC(Pin(26))
//! ```
//!
//! It checks a pin's number or name; output, pull resistors and interrupts; `ADC`, `PWM`, `DAC` and
//! `TouchPad`; the ids of buses, timers and state machines; which bus a pin belongs to; and pins that the
//! flash or the wireless chip needs. A pin is followed through variables, attributes and imports that are
//! given one value. Nothing is reported under `except ValueError`.

use ferrule_boards::{Board, Peripheral, PinSet, Wiring};
use ferrule_syntax::ast::ExprId;

use super::Context;
use super::board_title;
use super::call::{Call, Firmware};
use super::suggestions::{self, Suggestion};
use crate::diagnostic::{Diagnostic, Severity};
use crate::types::{Literal, Type, Value};

pub const CODE: &str = "bad-pin";

/// The lines of a bus that the board drives.
const DRIVEN_LINES: &[&str] = &["scl", "sda", "sck", "mosi", "tx", "rts"];
const READ_LINES: &[&str] = &["miso", "rx", "cts"];

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for call in cx.calls() {
        if let Some(path @ ("machine" | "pyb" | "_rp2" | "neopixel", ..)) = call.firmware()
            && !cx.is_excused(call.range, "ValueError")
        {
            Use { cx, call, board: cx.code.board, found }.check(path);
        }
    }
}

struct Use<'a, 'db> {
    cx: &'a Context<'db>,
    call: &'a Call<'db>,
    board: &'static Board,
    found: &'a mut Vec<Diagnostic>,
}

impl<'db> Use<'_, 'db> {
    fn check(&mut self, (module, class, name): (&str, &str, &str)) -> Option<()> {
        let (cx, call, pins) = (self.cx, self.call, self.board.pins);
        let first = call.positional(0);
        let receiver = || Some(cx.types.value_before_trailer(call.chain.id, call.position.checked_sub(1)?));
        match (class, name) {
            ("Pin", "__init__") => {
                self.rounds(first?);
                let pin = self.existing(first?)?;
                self.set_up(pin, first?, 1);
            }
            ("Pin", "init") => self.set_up(self.pin(receiver()?)?, call.args.first()?.value, 0),
            ("Pin", "irq") => self.require(self.pin(receiver()?)?, call.chain.id, pins.irq, "interrupt"),
            ("ADC", "__init__") => {
                let is_channel =
                    |it| pins.numbered.iter().next().is_none() || (0..pins.adc_channels.into()).contains(&it);
                if !cx.int(first?).is_some_and(is_channel) {
                    self.ability(first?, pins.adc, "be read by the ADC");
                }
            }
            ("PWM", "__init__") => self.ability(first?, pins.pwm, "do PWM"),
            ("DAC", "__init__") if module == "machine" || cx.int(first?).is_none() => {
                self.ability(first?, pins.dac, "be a DAC")
            }
            ("TouchPad", "__init__") => self.ability(first?, pins.touch, "sense touch"),
            ("NeoPixel", "__init__") => self.ability(first?, pins.output, "be an output"),
            ("ExtInt", "__init__") => _ = self.existing(first?),
            (_, "__init__") => {
                let id = first.or(call.keyword(&cx.code, "id"));
                let peripheral = self.board.peripheral(&format!("{module}.{class}"));
                if peripheral.zip(id).is_none_or(|(peripheral, id)| self.has_id(peripheral, class, id)) {
                    self.lines(class, peripheral.zip(id.and_then(|it| cx.int(it))));
                }
            }
            (_, "init") => {
                let origin = cx.types.origin(receiver()?)?;
                let id = cx.types.of_value(origin.positional(0).or(origin.keyword("id"))?);
                let Some(&Literal::Int(id)) = id.literal() else { return None };
                self.lines(class, self.board.peripheral(&format!("{module}.{class}")).map(|it| (it, id)));
            }
            _ => {}
        }
        None
    }

    fn report(&mut self, severity: Severity, at: ExprId, message: String, help: Option<String>) {
        self.found.push(Diagnostic {
            help,
            ..Diagnostic::new(severity, CODE, self.cx.code.tree[at].range, message)
        });
    }

    fn name(&self, pin: u8) -> String {
        (self.board.pins.name)(pin)
    }

    /// The pin that a number, a name or a `Pin` stands for.
    fn pin(&self, value: Value<'db>) -> Option<u8> {
        let types = &self.cx.types;
        let made = types.origin(value).filter(|it| {
            Firmware::of(&it.callee).is_some_and(|it| (it.class, it.name) == ("Pin", "__init__"))
        });
        let id = made.map_or(Some(value), |it| it.positional(0))?;
        match types.of_value(id).literal() {
            Some(Literal::Int(number)) => self.board.pin_numbered(*number),
            Some(Literal::Str(name)) => self.board.pin_named(name),
            _ => match types.origin_attribute(id)? {
                (Type::Class(owner), name) if matches!(owner.name(), "board" | "cpu") => {
                    self.board.pin_named(name)
                }
                _ => None,
            },
        }
    }

    /// As [`Self::pin`], and reports a number or a name that is no pin.
    fn existing(&mut self, expr: ExprId) -> Option<u8> {
        let (cx, board) = (self.cx, self.board);
        if let Some(pin) = self.pin(cx.types.value(expr)) {
            return Some(pin);
        }
        let names = || {
            board
                .board_pin_names()
                .into_iter()
                .chain(board.cpu_pin_names())
                .map(|it| it.0)
                .collect::<Vec<_>>()
        };
        let numbers = || {
            (board.pins.numbered.iter().next().is_some())
                .then(|| format!("its pins are {}", spans(board.pins.numbered.iter().map(i64::from))))
        };
        match cx.types.constant(expr)? {
            Literal::Int(number) if u8::try_from(number).is_ok_and(|it| board.pins.flash.contains(it)) => {
                self.report(
                    Severity::Error,
                    expr,
                    format!("GPIO{number} is wired to the flash chip"),
                    numbers(),
                );
            }
            Literal::Int(number) => {
                let help = numbers()
                    .or_else(|| Some(format!("its pins go by name, such as {:?}", names().first()?)));
                self.report(
                    Severity::Error,
                    expr,
                    format!("the {} has no pin {number}", board_title(board)),
                    help,
                );
            }
            Literal::Str(name) => {
                let range = cx.code.tree[expr].range;
                let diagnostic =
                    Diagnostic::error(CODE, range, format!("the {} has no pin {name:?}", board_title(board)));
                self.found.push(match suggestions::closest(&name, names().iter().map(String::as_str)) {
                    Some(meant) => Suggestion::meant(range, &format!("{meant:?}")).attach(diagnostic),
                    None => Diagnostic { help: numbers(), ..diagnostic },
                });
            }
            _ => {}
        }
        None
    }

    /// A warning only, since the loop may pass over some of its numbers.
    fn rounds(&mut self, expr: ExprId) {
        let types = &self.cx.types;
        let missing =
            types.rounds(types.value(expr)).into_iter().flatten().find_map(|it| match types.of_value(it) {
                Type::Literal(Literal::Int(number)) if self.board.pin_numbered(number).is_none() => {
                    Some(number)
                }
                _ => None,
            });
        if let Some(number) = missing {
            let message =
                format!("the loop comes to {number}, and the {} has no such pin", board_title(self.board));
            self.report(Severity::Warning, expr, message, None);
        }
    }

    fn ability(&mut self, expr: ExprId, able: PinSet, doing: &str) {
        if let Some(pin) = self.existing(expr) {
            self.require(pin, expr, able, doing);
        }
    }

    fn require(&mut self, pin: u8, at: ExprId, able: PinSet, doing: &str) {
        if !able.contains(pin) {
            let help = match self.board.pins.on_wireless_chip.contains(pin) {
                true => Some("it is on the wireless chip, and can only be read and written".to_owned()),
                false => self.list(able.iter()).map(|it| format!("these can: {it}")),
            };
            self.report(Severity::Error, at, format!("{} cannot {doing}", self.name(pin)), help);
        }
    }

    fn list(&self, pins: impl Iterator<Item = u8>) -> Option<String> {
        let list = match self.board.pins.numbered.iter().next() {
            Some(_) => spans(pins.map(i64::from)),
            None => pins.map(|it| self.name(it)).collect::<Vec<_>>().join(", "),
        };
        Some(list).filter(|it| !it.is_empty())
    }

    /// `first` is the position of the mode among the arguments.
    fn set_up(&mut self, pin: u8, at: ExprId, first: usize) {
        let (cx, call, pins) = (self.cx, self.call, self.board.pins);
        let setting = |position, keyword| {
            let expr = call.positional(position).or(call.keyword(&cx.code, keyword))?;
            Some((expr, cx.types.origin_attribute(cx.types.value(expr))?.1))
        };
        let drives = setting(first, "mode").is_some_and(|it| matches!(it.1, "OUT" | "OPEN_DRAIN"));
        if pins.flash.contains(pin) && first > 0 {
            self.report(
                Severity::Warning,
                at,
                format!("{} is wired to the flash chip, and using it crashes the board", self.name(pin)),
                None,
            );
        } else if drives && pins.to_wireless_chip.contains(pin) {
            let help = Some("the LED is `Pin(\"LED\")`".to_owned());
            self.report(
                Severity::Warning,
                at,
                format!("{} is wired to the wireless chip, which needs it", self.name(pin)),
                help,
            );
        } else if drives {
            self.require(pin, at, pins.output, "be an output");
        }
        if let Some((pull, "PULL_UP" | "PULL_DOWN")) =
            setting(first + 1, "pull").filter(|_| !pins.pull.contains(pin))
        {
            self.report(Severity::Warning, pull, format!("{} has no pull resistor", self.name(pin)), None);
        }
    }

    fn has_id(&mut self, peripheral: &Peripheral, class: &str, expr: ExprId) -> bool {
        let id = match self.cx.types.constant(expr) {
            Some(Literal::Int(id)) if !peripheral.has_id(id) => id.to_string(),
            Some(Literal::Str(name)) if peripheral.id_named(&name).is_none() => format!("{name:?}"),
            _ => return true,
        };
        let help = match peripheral.ids {
            [-1] => "leave the id out".to_owned(),
            ids => format!("it has {}", spans(ids.iter().filter(|&&it| it >= 0).map(|&it| it.into()))),
        };
        self.report(
            Severity::Error,
            expr,
            format!("the {} has no {class} {id}", board_title(self.board)),
            Some(help),
        );
        false
    }

    fn lines(&mut self, class: &str, bus: Option<(&Peripheral, i64)>) {
        let (cx, pins) = (self.cx, self.board.pins);
        for &line in DRIVEN_LINES.iter().chain(READ_LINES) {
            // -1 and `None` leave a line as it is.
            let given = self.call.keyword(&cx.code, line).filter(|&it| cx.int(it) != Some(-1));
            let Some((expr, pin)) = given.and_then(|it| Some((it, self.existing(it)?))) else { continue };
            match bus.filter(|it| it.1 >= 0).map(|(peripheral, id)| (peripheral.wiring, id)) {
                Some((Wiring::ByPin { lines, bus_of }, id)) if lines.contains(&line) => {
                    let is_wired = |pin| bus_of(line, pin).map(i64::from) == Some(id);
                    if !is_wired(pin) {
                        let message = format!("{} cannot be `{line}` of {class} {id}", self.name(pin));
                        let others =
                            self.list(pins.all.iter().filter(|&it| is_wired(it))).unwrap_or_default();
                        let owner = bus_of(line, pin)
                            .map(|it| format!("it belongs to {class} {it}, and "))
                            .unwrap_or_default();
                        self.report(
                            Severity::Error,
                            expr,
                            message,
                            Some(format!("{owner}these can: {others}")),
                        );
                    }
                }
                Some((Wiring::Fixed, id)) => {
                    let help = Some(format!("leave them out, or use `Soft{class}`"));
                    self.report(
                        Severity::Error,
                        expr,
                        format!("{class} {id} has pins of its own, and takes no others"),
                        help,
                    );
                }
                _ if DRIVEN_LINES.contains(&line) => self.require(pin, expr, pins.output, "be an output"),
                _ => {}
            }
        }
    }
}

/// Such as "0 to 5, 9, 10".
fn spans(numbers: impl Iterator<Item = i64>) -> String {
    let numbers: Vec<_> = numbers.collect();
    let spans = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        short => short.iter().map(i64::to_string).collect::<Vec<_>>().join(", "),
    });
    spans.collect::<Vec<_>>().join(", ")
}
