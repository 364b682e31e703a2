//! `machine.UART`.

use std::io::Write;
use std::time::Duration;

use ferrule_machine::{Function, Serial, SerialFormat, Source, UART_BREAK, UART_RX_IDLE, UART_TX_IDLE, Uart};

use super::irq::TRIGGER;
use super::peripheral::FIRST_FIELD;
use crate::heap::Span;
use crate::modules::errno::EINVAL;
use crate::native::{Args, MANY, Member};
use crate::protocol::Style;
use crate::protocol::stream::{self, Control, READABLE, StreamDef, WRITABLE};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const TX: u8 = FIRST_FIELD;
const RX: u8 = TX + 1;
const CTS: u8 = TX + 2;
const RTS: u8 = TX + 3;
const BITS: u8 = TX + 4;
const STOP: u8 = TX + 5;
/// Zero while the UART is off.
const BAUDRATE: u8 = TX + 6;
/// None, even or odd.
const PARITY: u8 = TX + 7;
/// In milliseconds, for the first character and for each next one.
const TIMEOUT: u8 = TX + 8;
const TIMEOUT_CHAR: u8 = TX + 9;
const INVERT: u8 = TX + 10;
const FLOW: u8 = TX + 11;
/// The size of each buffer is followed by its address, or by null until it is made.
const RX_SIZE: u8 = TX + 12;
const TX_SIZE: u8 = TX + 14;

const CLASS: &str = "machine.UART";
const INVERT_TX: u32 = 1;
const INVERT_RX: u32 = 2;
const FLOW_CTS: u32 = 1;
const FLOW_RTS: u32 = 2;
const BREAK_BITS: u32 = 13;
/// How soon a read notices what another thread began to send.
const READ_NAP: Duration = Duration::from_millis(1);
const DEFAULT_BUFFER_BYTES: u32 = 256;

pub(crate) const UART: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    next: Some(stream::next_line),
    stream: Some(StreamDef { read: Some(read), write: Some(write), control, is_text: false, peek: None }),
    members: &[
        stream::READ_METHODS,
        stream::WRITE_ONCE_METHODS,
        &[
            Member::keywords(q!(init), 1..=MANY, |vm, args| {
                init(vm, vm.native_part(args.positional[0]), args.skip(1))
            }),
            Member::function(q!(deinit), 1..=1, |vm, args| deinit(vm, vm.native_part(args[0]))),
            Member::function(q!(any), 1..=1, |vm, args| {
                with_serial(vm, args[0], |serial| Value::small(serial.received.len() as i32))
            }),
            Member::function(q!(txdone), 1..=1, |vm, args| {
                with_uart(vm, args[0], |uart, now| (uart.done_at() <= now).into())
            }),
            Member::function(q!(sendbreak), 1..=1, |vm, args| {
                let baudrate = vm.mem.word(vm.native_part(args[0]), BAUDRATE);
                let id = index(vm, args[0]);
                vm.with_hardware(|machine, _| machine.send_break(id, BREAK_BITS))?;
                vm.sleep(Duration::from_secs(BREAK_BITS.into()).checked_div(baudrate).unwrap_or_default())
                    .map(|()| Value::NONE)
            }),
            Member::keywords(q!(irq), 1..=MANY, irq),
            Member::constant(q!(INV_TX), Value::small(INVERT_TX as i32)),
            Member::constant(q!(INV_RX), Value::small(INVERT_RX as i32)),
            Member::constant(q!(CTS), Value::small(FLOW_CTS as i32)),
            Member::constant(q!(RTS), Value::small(FLOW_RTS as i32)),
            Member::constant(q!(IRQ_RXIDLE), Value::small(UART_RX_IDLE as i32)),
            Member::constant(q!(IRQ_TXIDLE), Value::small(UART_TX_IDLE as i32)),
            Member::constant(q!(IRQ_BREAK), Value::small(UART_BREAK as i32)),
        ],
    ],
    ..TypeDef::named(q!(UART))
};

fn index(vm: &Vm, this: Value) -> usize {
    usize::from(vm.peripheral_id(this)) % vm.machine.uarts.len()
}

fn with_uart<T>(vm: &mut Vm, this: Value, work: impl FnOnce(&mut Uart, Duration) -> T) -> Res<T> {
    let id = index(vm, this);
    vm.with_hardware(|machine, _| {
        let now = machine.now();
        work(&mut machine.uarts[id], now)
    })
}

fn with_serial<T>(vm: &mut Vm, this: Value, work: impl FnOnce(&mut Serial) -> T) -> Res<T> {
    let id = index(vm, this);
    vm.with_hardware(|machine, _| work(&mut machine.serials[id]))
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    args.check_count(vm, 1..=MANY)?;
    let id = vm.to_peripheral_id(CLASS, args.positional[0])?;
    let tx = 4 * u32::from(id);
    let this =
        vm.peripheral_object(types::UART, id, &[&[tx, tx + 1, tx + 2, tx + 3, 8, 1][..], &[0; 10]].concat())?;
    for size in [RX_SIZE, TX_SIZE] {
        vm.set_fields(this, &[(size, Some(DEFAULT_BUFFER_BYTES as i32)), (size + 1, Some(0))]);
    }
    init(vm, this, args.skip(1)).map(|_| this)
}

/// What is not given stays as it was.
fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    #[rustfmt::skip]
    let names = [
        q!(baudrate), q!(bits), q!(parity), q!(stop), q!(tx), q!(rx), q!(cts), q!(rts),
        q!(timeout), q!(timeout_char), q!(invert), q!(flow), q!(txbuf), q!(rxbuf),
    ];
    let [baudrate, bits, parity, stop, tx, rx, cts, rts, timeout, timeout_char, invert, flow, txbuf, rxbuf] =
        args.parse(vm, names, 0, 4)?;
    let [baudrate, bits, stop, txbuf, rxbuf] =
        vm.settings([baudrate, bits, stop, txbuf, rxbuf])?.map(|it| it.filter(|&it| it > 0));
    let [timeout, timeout_char, invert, flow] =
        vm.settings([timeout, timeout_char, invert, flow])?.map(|it| it.filter(|&it| it >= 0));
    let parity =
        if parity == Value::NONE { Some(0) } else { vm.settings([parity])?[0].map(|it| 1 + (it & 1)) };
    vm.set_fields(this, &[(BAUDRATE, baudrate), (BITS, bits), (PARITY, parity), (STOP, stop)]);
    vm.choose_pins(CLASS, this, &[("tx", TX, tx), ("rx", RX, rx), ("cts", CTS, cts), ("rts", RTS, rts)])?;
    let [timeout, timeout_char] = [timeout, timeout_char].map(|millis| millis.map(|millis| millis & 0xffff));
    vm.set_fields(this, &[(TIMEOUT, timeout), (TIMEOUT_CHAR, timeout_char)]);
    for (field, mask, error) in
        [(INVERT, invert, "bad inversion mask"), (FLOW, flow, "bad hardware flow control mask")]
    {
        if mask > Some(3) {
            return Err(vm.value_error(error));
        }
        vm.set_fields(this, &[(field, mask)]);
    }
    for (field, size, error) in [(RX_SIZE, rxbuf, "rxbuf too large"), (TX_SIZE, txbuf, "txbuf too large")] {
        if size > Some(32766) {
            return Err(vm.value_error(error));
        }
        let size = size.map(|size| size.max(32)).filter(|&size| size as u32 != vm.mem.word(this, field));
        vm.set_fields(this, &[(field, size), (field + 1, size.and(Some(0)))]);
    }
    if !args.positional.is_empty() || !args.keywords.is_empty() || vm.mem.word(this, BAUDRATE) == 0 {
        start(vm, this)?;
    }
    Ok(Value::NONE)
}

fn start(vm: &mut Vm, this: Value) -> Res<()> {
    if vm.mem.word(this, BAUDRATE) == 0 {
        vm.set_fields(this, &[(BAUDRATE, Some(115_200)), (TIMEOUT_CHAR, Some(0))]);
    }
    let [baudrate, bits, parity, stop, timeout_char, invert, flow, tx_size] =
        [BAUDRATE, BITS, PARITY, STOP, TIMEOUT_CHAR, INVERT, FLOW, TX_SIZE]
            .map(|field| vm.mem.word(this, field));
    vm.mem.set_word(this, TIMEOUT_CHAR, timeout_char.max(13_000 / baudrate + 1));
    for (line, is_used) in [(TX, true), (RX, true), (CTS, flow & FLOW_CTS != 0), (RTS, flow & FLOW_RTS != 0)]
    {
        if is_used {
            vm.give_pin(vm.mem.word(this, line) as u8, Function::Uart)?;
        }
    }
    vm.edit_pin(vm.mem.word(this, TX) as u8, |pin| pin.drive(Function::Uart, Some(invert & INVERT_TX == 0)))?;
    for size in [RX_SIZE, TX_SIZE] {
        if vm.mem.word(this, size + 1) == 0 {
            let buffer = vm.alloc((vm.mem.word(this, size) as usize).saturating_add(1))?;
            vm.mem.set_word(this, size + 1, buffer);
        }
    }
    let format = SerialFormat {
        tx: vm.mem.word(this, TX) as u8,
        rx: vm.mem.word(this, RX) as u8,
        inverts_tx: invert & INVERT_TX != 0,
        inverts_rx: invert & INVERT_RX != 0,
        baudrate,
        data_bits: bits.clamp(5, 8),
        parity: (parity > 0).then_some(parity == 2),
        buffer_size: vm.mem.word(this, RX_SIZE) as u16 as usize,
    };
    with_serial(vm, this, |serial| *serial = Serial::new(format))?;
    let frame_bits = 1 + (bits & 0xff) + parity.min(1) + (stop & 0xff);
    with_uart(vm, this, |uart, _| *uart = Uart::new(baudrate, frame_bits, tx_size & 0xffff))
}

fn deinit(vm: &mut Vm, this: Value) -> Res {
    control(vm, this, Control::Flush)?;
    let source = Source::Uart(vm.peripheral_id(this));
    vm.modules.handlers.set(source, None);
    vm.machine.interrupts.enable(source, 0);
    vm.set_fields(this, &[BAUDRATE, RX_SIZE + 1, TX_SIZE + 1].map(|field| (field, Some(0))));
    with_serial(vm, this, |serial| *serial = Serial::default())?;
    with_uart(vm, this, |uart, _| *uart = Uart::default()).map(|()| Value::NONE)
}

fn irq(vm: &mut Vm, args: Args<'_>) -> Res {
    let this = vm.native_part(args.positional[0]);
    let [handler, trigger, hard] = args.skip(1).parse(vm, [q!(handler), q!(trigger), q!(hard)], 0, 3)?;
    let (trigger, is_hard) = (vm.int_or(trigger, 0)? as u32, vm.truth_or(hard, false)?);
    let irq = vm.irq_object(Source::Uart(vm.peripheral_id(this)), this)?;
    if let Some(handler) = handler.given()
        && !vm.is_callable(handler)?
    {
        return Err(vm.value_error("handler must be None or callable"));
    }
    if let unknown @ 1.. = trigger & !(UART_RX_IDLE | UART_TX_IDLE | UART_BREAK) {
        return Err(vm.value_error(format!("trigger 0x{unknown:04x} unsupported")));
    }
    if args.positional.len() > 1 || !args.keywords.is_empty() {
        vm.set_handler(irq, handler.present().unwrap_or(Value::NONE), trigger, is_hard)?;
    }
    Ok(irq)
}

/// The firmware waits until its count of milliseconds has gone past the timeout.
fn deadline(vm: &mut Vm, this: Value, timeout: u8) -> Duration {
    Duration::from_millis(vm.uptime().as_millis() as u64 + u64::from(vm.mem.word(this, timeout)) + 1)
}

fn sleep_until(vm: &mut Vm, time: Duration) -> Res<()> {
    let left = time.saturating_sub(vm.uptime());
    vm.scoped(|vm| vm.sleep(left))
}

/// Gives less than was asked for once no character comes within the timeouts.
fn read(vm: &mut Vm, this: Value, target: Span) -> Res<Option<usize>> {
    let (mut done, mut limit) = (0, deadline(vm, this, TIMEOUT));
    while done < target.len as usize {
        if let Some(byte) = with_serial(vm, this, |serial| serial.received.pop_front())? {
            vm.mem.bytes_mut(target).iter_mut().skip(done).take(1).for_each(|place| *place = byte);
            (done, limit) = (done + 1, deadline(vm, this, TIMEOUT_CHAR));
        } else if vm.uptime() >= limit {
            return Ok((done > 0).then_some(done));
        } else if vm.machine.has_parts() {
            let nap = vm.uptime().saturating_add(READ_NAP).min(limit);
            sleep_until(vm, vm.next_hardware_event().map_or(nap, |event| event.min(nap)))?;
        } else {
            sleep_until(vm, limit)?;
        }
    }
    Ok(Some(done))
}

/// Offers the bytes after the first `done`, and gives how many were taken.
fn send(vm: &mut Vm, this: Value, bytes: Span, done: u32) -> Res<u32> {
    let (id, room) = (index(vm, this), with_uart(vm, this, |uart, _| uart.room())?);
    let offered = Vec::from_iter(vm.mem.bytes(bytes).iter().skip(done as usize).take(room as usize).copied());
    vm.with_hardware(|machine, _| machine.send_serial(id, &offered))
}

/// Takes less than all if the buffer stays full for longer than the timeouts allow.
fn write(vm: &mut Vm, this: Value, bytes: Span) -> Res<Option<usize>> {
    let mut done = send(vm, this, bytes, 0)?;
    let mut limit = deadline(vm, this, TIMEOUT);
    while done < bytes.len {
        let (taken, refill) =
            (send(vm, this, bytes, done)?, with_uart(vm, this, |uart, _| uart.next_refill())?);
        if taken > 0 {
            (done, limit) = (done + taken, deadline(vm, this, TIMEOUT_CHAR));
        } else if vm.uptime() < limit {
            sleep_until(vm, refill.map_or(limit, |refill| refill.min(limit)))?;
        } else {
            return Ok((done > 0).then_some(done as usize));
        }
    }
    Ok(Some(done as usize))
}

fn control(vm: &mut Vm, this: Value, request: Control) -> Res<u32> {
    match request {
        Control::Poll(events) => {
            let readable =
                with_serial(vm, this, |serial| if serial.received.is_empty() { 0 } else { READABLE })?;
            with_uart(vm, this, |uart, _| events & (readable | if uart.room() > 0 { WRITABLE } else { 0 }))
        }
        Control::Flush => {
            let done_at = with_uart(vm, this, |uart, _| uart.done_at())?;
            sleep_until(vm, done_at).map(|()| 0)
        }
        _ => Err(vm.errno_error(EINVAL)),
    }
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let (id, word) = (vm.peripheral_id(this), |field| vm.mem.word(this, field));
    let parity = ["None", "0", "1"][word(PARITY) as usize % 3];
    _ = write!(out, "UART({id}, baudrate={}, bits={}, parity={parity}", word(BAUDRATE), word(BITS));
    let names = ["stop", "tx", "rx", "txbuf", "rxbuf", "timeout", "timeout_char"];
    for (name, field) in names.into_iter().zip([STOP, TX, RX, TX_SIZE, RX_SIZE, TIMEOUT, TIMEOUT_CHAR]) {
        _ = write!(out, ", {name}={}", word(field));
    }
    let invert = ["None", "INV_TX", "INV_RX", "INV_TX|INV_RX"][word(INVERT) as usize % 4];
    let trigger = vm.modules.handlers.of(Source::Uart(id)).map_or(0, |irq| vm.mem.word(irq, TRIGGER));
    _ = write!(out, ", invert={invert}, irq={trigger})");
    Ok(())
}
