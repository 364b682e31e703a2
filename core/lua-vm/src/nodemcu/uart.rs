//! `uart`. Port 0 is the console; the others are on pins.

use std::collections::VecDeque;
use std::time::Duration;

use ferrule_machine::{Function, Input, Serial, SerialFormat, Source, UART_RX, Uart};

use super::events::Alarm;
use super::gpio::esp32::among;
use super::modules::Module;
use crate::vm::{Res, Root, Vm};

const CONSOLE: usize = 0;
/// The most that one callback gets.
const MAX_PIECE: usize = 256;
const BUFFER_BYTES: u32 = 512;
const PARITY_ODD: i32 = 2;
const OUT_OF_RANGE: &str = "wrong arg range";
/// The ESP8266 falls back to 9600 for any other.
const ESP8266_RATES: [i32; 18] = [
    300, 600, 1200, 2400, 4800, 9600, 19200, 31250, 38400, 57600, 74880, 115_200, 230_400, 256_000, 460_800,
    921_600, 1_843_200, 3_686_400,
];
/// How soon typed input is noticed.
const TURN: Duration = Duration::from_millis(20);
/// The real milliseconds that a run which skips sleeps gives piped input to arrive.
const PATIENCE: u32 = 250;

pub(super) const COMMON: &[Module] = &[Module {
    path: "uart",
    functions: &[("setup", setup), ("getconfig", config), ("write", write), ("on", on)],
    constants: &[
        ("PARITY_NONE", 0),
        ("PARITY_EVEN", 1),
        ("PARITY_ODD", PARITY_ODD),
        ("STOPBITS_1", 1),
        ("STOPBITS_2", 2),
        ("STOPBITS_1_5", 3),
    ],
}];

pub(super) const ESP8266: &[Module] =
    &[Module { path: "uart", functions: &[], constants: &[("DIR_RX", 0), ("DIR_TX", 1)] }];

pub(super) const ESP32: &[Module] = &[Module {
    path: "uart",
    functions: &[("start", start), ("stop", stop), ("txflush", |vm| port(vm).and_then(|id| flush(vm, id)))],
    constants: &[
        ("FLOWCTRL_NONE", 0),
        ("FLOWCTRL_RTS", 1),
        ("FLOWCTRL_CTS", 2),
        ("MODE_UART", 0),
        ("MODE_RS485_COLLISION_DETECT", 1),
        ("MODE_RS485_APP_CONTROL", 2),
        ("MODE_RS485_HALF_DUPLEX", 3),
        ("MODE_IRDA", 4),
    ],
}];

#[derive(Default)]
pub(super) struct Uarts {
    ports: [Port; 3],
    pub console: Console,
}

/// What was typed outlasts a restart, since it has not reached the board yet.
#[derive(Default)]
pub(super) struct Console {
    typed: VecDeque<u8>,
    has_ended: bool,
    waited: u32,
}

struct Port {
    /// The rate, data bits, parity and stop bits.
    config: [i32; 4],
    /// An ESP32's TX and RX, and whether each is inverted.
    pins: Option<([u8; 2], [bool; 2])>,
    is_started: bool,
    listener: Option<Root>,
    piece: Piece,
    /// Whether the firmware would give the input to its prompt too.
    prompts: bool,
    /// The part of a piece that has come.
    partial: Vec<u8>,
    last_byte: u8,
    /// A whole piece is still on the wire.
    is_receiving: bool,
}

#[derive(Clone, Copy)]
enum Piece {
    Counted(usize),
    EndedBy(u8),
    /// As the ESP8266's prompt reads it, without its end.
    Line,
}

impl Default for Port {
    fn default() -> Self {
        Self {
            config: [115_200, 8, 0, 1],
            pins: None,
            is_started: false,
            listener: None,
            piece: Piece::Counted(1),
            prompts: false,
            partial: Vec::new(),
            last_byte: 0,
            is_receiving: false,
        }
    }
}

impl Port {
    fn frame_bits(&self) -> u32 {
        let [_, data_bits, parity, stop_bits] = self.config;
        1 + data_bits as u32 + u32::from(parity != 0) + if stop_bits == 1 { 1 } else { 2 }
    }

    /// Says whether the byte ends a piece.
    fn take(&mut self, byte: u8) -> bool {
        let before = std::mem::replace(&mut self.last_byte, byte);
        match (self.piece, before, byte) {
            (Piece::Line, b'\r', b'\n') | (Piece::Line, b'\n', b'\r') => self.last_byte = 0,
            (Piece::Line, _, b'\r' | b'\n') => return true,
            _ => self.partial.push(byte),
        }
        match self.piece {
            _ if self.partial.len() >= MAX_PIECE => true,
            Piece::Counted(count) => self.partial.len() >= count,
            Piece::EndedBy(end) => byte == end,
            Piece::Line => false,
        }
    }
}

fn port(vm: &mut Vm) -> Res<usize> {
    vm.id_arg(1, "uart", vm.machine.uarts.len())
}

fn setup(vm: &mut Vm) -> Res<usize> {
    let (id, wanted, data_bits, parity, stop_bits) =
        (port(vm)?, vm.int_arg(2)?, vm.int_arg(3)?, vm.int_arg(4)?, vm.int_arg(5)?);
    let or = |value: i32, is_known: bool, default: i32| if is_known { value } else { default };
    vm.firmware.uarts.ports[id].config = [
        or(wanted, if vm.is_esp8266() { ESP8266_RATES.contains(&wanted) } else { wanted > 0 }, 9600),
        or(data_bits, (5..=8).contains(&data_bits), 8),
        or(parity, (0..=2).contains(&parity), 0),
        or(stop_bits, (1..=3).contains(&stop_bits), 1),
    ];
    if !vm.is_esp8266() && id != CONSOLE && !vm.arg(6).is_nil() {
        let pins = &vm.board.pins;
        let (tx, rx) = (vm.int_field(6, "tx", None)?, vm.int_field(6, "rx", None)?);
        let inverts = [vm.field_of(6, "tx_inverse")?.is_truthy(), vm.field_of(6, "rx_inverse")?.is_truthy()];
        let gpios = among(pins.output, tx).zip(among(pins.all, rx));
        vm.firmware.uarts.ports[id].pins = gpios.map(|gpios| (gpios.into(), inverts));
    }
    if id != CONSOLE && (vm.is_esp8266() || vm.firmware.uarts.ports[id].is_started) {
        connect(vm, id);
    }
    vm.give(wanted)
}

/// Says whether the port has pins. The ESP8266's can only send, on D4.
fn connect(vm: &mut Vm, id: usize) -> bool {
    let fixed = vm.is_esp8266().then_some(([2, u8::MAX], [false; 2]));
    let port = &mut vm.firmware.uarts.ports[id];
    let Some(([tx, rx], [inverts_tx, inverts_rx])) = fixed.or(port.pins) else { return false };
    let ([baudrate, data_bits, parity, _], frame_bits) = (port.config.map(|it| it as u32), port.frame_bits());
    let (parity, buffer_size) = ((parity != 0).then_some(parity == PARITY_ODD as u32), BUFFER_BYTES as usize);
    port.is_started = true;
    for (gpio, level) in [(tx, Some(!inverts_tx)), (rx, None)] {
        vm.edit_pin(gpio, |pin| {
            pin.select(Function::Uart);
            pin.pull_up = level.is_none();
            pin.drive(Function::Uart, level);
        });
    }
    vm.machine.uarts[id] = Uart::new(baudrate, frame_bits, BUFFER_BYTES);
    vm.machine.serials[id] = Serial::new(SerialFormat {
        tx,
        rx,
        inverts_tx,
        inverts_rx,
        baudrate,
        data_bits,
        parity,
        buffer_size,
    });
    true
}

fn start(vm: &mut Vm) -> Res<usize> {
    let id = port(vm)?;
    let is_started = id == CONSOLE || connect(vm, id);
    listen(vm, id);
    vm.give(is_started)
}

fn stop(vm: &mut Vm) -> Res<usize> {
    let id = port(vm)?;
    vm.firmware.uarts.ports[id].is_started = false;
    vm.machine.serials[id] = Serial::default();
    listen(vm, id);
    Ok(0)
}

/// A port that may still receive keeps the run alive.
fn listen(vm: &mut Vm, id: usize) {
    let port = &vm.firmware.uarts.ports[id];
    let events =
        if port.is_started && port.listener.is_some() && vm.machine.has_parts() { UART_RX } else { 0 };
    vm.machine.interrupts.enable(Source::Uart(id as u8), events);
}

fn config(vm: &mut Vm) -> Res<usize> {
    let id = port(vm)?;
    vm.give_each(vm.firmware.uarts.ports[id].config.map(Into::into))
}

fn write(vm: &mut Vm) -> Res<usize> {
    let id = port(vm)?;
    if id != CONSOLE && !vm.firmware.uarts.ports[id].is_started && !(vm.is_esp8266() && connect(vm, id)) {
        return Err(vm.error(format!("uart {id} is not started")));
    }
    for argument in 2..=vm.args().len() {
        let bytes = match vm.arg(argument).is_number() {
            true => vec![u8::try_from(vm.int_arg(argument)?).map_err(|_| vm.error("invalid number"))?],
            false => vm.bytes_arg(argument)?.to_vec(),
        };
        if id == CONSOLE {
            vm.host.write_exact(&bytes);
            continue;
        }
        for piece in bytes.chunks(BUFFER_BYTES as usize) {
            vm.hardware(|machine, _| machine.send_serial(id, piece));
            flush(vm, id)?;
        }
    }
    Ok(0)
}

fn flush(vm: &mut Vm, id: usize) -> Res<usize> {
    let left = vm.machine.uarts[id].done_at().saturating_sub(vm.uptime());
    vm.busy_wait(left).map(|()| 0)
}

fn on(vm: &mut Vm) -> Res<usize> {
    let has_id = !vm.is_esp8266() && vm.arg(1).is_number();
    let (id, mut argument) = if has_id { (port(vm)?, 3) } else { (CONSOLE, 2) };
    match vm.arg(argument - 1).string().map(|event| event.bytes()) {
        Some(b"data") => {}
        _ if vm.is_esp8266() => return Err(vm.argument_error(1, "method not supported")),
        // The simulated wires make no errors.
        Some(b"error") => return Ok(0),
        _ => return Err(vm.error("method not supported")),
    }
    let mut piece = if vm.is_esp8266() { Piece::EndedBy(0) } else { vm.firmware.uarts.ports[id].piece };
    if vm.arg(argument).is_number() {
        let count = vm.int_arg(argument)? as usize;
        vm.require(count < MAX_PIECE, argument, OUT_OF_RANGE)?;
        (piece, argument) = (Piece::Counted(count), argument + 1);
    } else if let Some(end) = vm.arg(argument).string() {
        let &[end] = end.bytes() else { return Err(vm.error(OUT_OF_RANGE)) };
        (piece, argument) = (Piece::EndedBy(end), argument + 1);
    }
    let prompts = id == CONSOLE && vm.arg(argument + 1).number() != Some(0.0);
    let listener = vm.arg(argument).is_function().then(|| vm.root(vm.arg(argument)));
    let piece = if prompts && vm.is_esp8266() { Piece::Line } else { piece };
    let port = &mut vm.firmware.uarts.ports[id];
    (port.listener, port.piece, port.prompts) = (listener, piece, prompts);
    listen(vm, id);
    Ok(0)
}

/// Cuts the next piece from each port's input, and has it delivered when its last byte would have come.
pub(super) fn receive(vm: &mut Vm) -> Res<()> {
    for id in 0..vm.machine.uarts.len() {
        let Uarts { ports, console } = &mut vm.firmware.uarts;
        let port = &mut ports[id];
        if port.listener.is_none() || port.is_receiving {
            continue;
        }
        while id == CONSOLE && console.typed.is_empty() && !console.has_ended {
            match vm.host.poll_input() {
                Some(Input::Bytes(bytes)) => console.typed.extend(bytes),
                Some(Input::End) => console.has_ended = true,
                None if console.waited < PATIENCE => {
                    console.waited += 1;
                    vm.machine.clock.keep_pace(vm.host.as_mut(), Duration::from_millis(1));
                }
                Some(Input::Interrupted) | None => break,
            }
        }
        let input = if id == CONSOLE { &mut console.typed } else { &mut vm.machine.serials[id].received };
        if std::iter::from_fn(|| input.pop_front()).any(|byte| port.take(byte)) {
            let piece = std::mem::take(&mut port.partial);
            let bits =
                if id == CONSOLE { piece.len().max(1) as u64 * u64::from(port.frame_bits()) } else { 0 };
            let time = Duration::from_secs(bits) / port.config[0] as u32;
            port.is_receiving = true;
            vm.set_alarm(Alarm::Received(id, piece), time, false)?;
        }
    }
    Ok(())
}

pub(super) fn deliver(vm: &mut Vm, id: usize, piece: &[u8]) -> Res<()> {
    let port = &mut vm.firmware.uarts.ports[id];
    port.is_receiving = false;
    let Some(listener) = port.listener.as_ref().map(Root::get) else { return Ok(()) };
    if std::mem::take(&mut port.prompts) {
        vm.remark("The board would also run this input at its prompt, which is not simulated. A last argument of 0 to uart.on turns that off.");
    }
    let piece = vm.string(piece);
    vm.callback(listener, &[piece])
}

/// If the program listens to a console that may still have input, gives how long to sleep before looking again.
/// With nothing else to wait for, that takes real time even in a run that skips sleeps.
pub(super) fn await_typing(vm: &mut Vm, next_event: Option<Duration>) -> Option<Duration> {
    let Uarts { ports, console } = &vm.firmware.uarts;
    ports[CONSOLE].listener.as_ref().filter(|_| !console.has_ended)?;
    if next_event.is_none() {
        vm.machine.clock.keep_pace(vm.host.as_mut(), TURN);
    }
    Some(next_event.map_or(TURN, |event| event.saturating_sub(vm.uptime()).min(TURN)))
}
