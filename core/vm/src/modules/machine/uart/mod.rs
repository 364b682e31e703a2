//! `machine.UART`.

mod setup;

use std::time::Duration;

use ferrule_boards::{Board, Port};
use ferrule_machine::{Serial, Source, Stream, UART_BREAK, UART_RX, UART_RX_IDLE, UART_TX_IDLE, Uart};
use setup::{BAUDRATE, TIMEOUT, TIMEOUT_CHAR, TX, construct, deinit, init, print};

use super::ports::{ABSENT, by_port, is_esp32, is_esp8266, is_rp2, is_stm32};
use crate::heap::Span;
use crate::modules::errno::{EINVAL, ETIMEDOUT};
use crate::native::{Args, MANY, Member};
use crate::protocol::stream::{self, Control, READABLE, StreamDef, WRITABLE};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const IRQ_RX: [i32; 4] = [ABSENT, 1, ABSENT, 0x20];
const IRQ_RX_IDLE: [i32; 4] = [UART_RX_IDLE as i32, 0x1000, ABSENT, 0x10];
const IRQ_TX_IDLE: [i32; 4] = [UART_TX_IDLE as i32, ABSENT, ABSENT, ABSENT];
const IRQ_BREAK: [i32; 4] = [UART_BREAK as i32, 2, ABSENT, ABSENT];
const EVENTS: [(u32, [i32; 4]); 4] =
    [(UART_RX, IRQ_RX), (UART_RX_IDLE, IRQ_RX_IDLE), (UART_TX_IDLE, IRQ_TX_IDLE), (UART_BREAK, IRQ_BREAK)];

const BREAK_BITS: u32 = 13;
/// How soon a read notices what another thread began to send.
const READ_NAP: Duration = Duration::from_millis(1);
/// The ESP8266's UART 0 reaches the computer while it sends on this pin.
const CONSOLE_TX: u32 = 1;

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
            })
            .only_on(|board| !is_esp8266(board)),
            Member::keywords(q!(irq), 1..=MANY, irq).only_on(|board| !is_esp8266(board)),
            Member::function(q!(readchar), 1..=1, |vm, args| {
                let limit = deadline(vm, args[0], TIMEOUT);
                Ok(Value::small(receive(vm, args[0], limit)?.map_or(-1, i32::from)))
            })
            .only_on(is_stm32),
            Member::function(q!(writechar), 2..=2, |vm, args| {
                let (id, byte) = (index(vm, args[0]), vm.to_int(args[1])? as u8);
                if vm.with_hardware(|machine, _| machine.send_serial(id, &[byte]))? == 0 {
                    return Err(vm.errno_error(ETIMEDOUT));
                }
                finish_sending(vm, args[0]).map(|()| Value::NONE)
            })
            .only_on(is_stm32),
        ],
        by_port![
            q!(INV_TX) => setup::INVERT_TX,
            q!(INV_RX) => setup::INVERT_RX,
            q!(INV_RTS) => setup::INVERT_RTS,
            q!(INV_CTS) => setup::INVERT_CTS,
            q!(CTS) => setup::FLOW_CTS,
            q!(RTS) => setup::FLOW_RTS,
            q!(IRQ_RX) => IRQ_RX,
            q!(IRQ_RXIDLE) => IRQ_RX_IDLE,
            q!(IRQ_TXIDLE) => IRQ_TX_IDLE,
            q!(IRQ_BREAK) => IRQ_BREAK,
        ],
    ],
    ..TypeDef::named(q!(UART))
};

fn index(vm: &Vm, this: Value) -> usize {
    usize::from(vm.peripheral_id(this)) % vm.machine.uarts.len().max(1)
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

/// Each of the hardware's events that the port has, with the port's bit for it.
fn events(board: &Board) -> impl Iterator<Item = (u32, u32)> {
    EVENTS.into_iter().filter_map(|(event, row)| Some((event, u32::try_from(board.pick(row)).ok()?)))
}

pub(super) fn to_events(board: &Board, trigger: u32) -> u32 {
    events(board).filter(|(_, flag)| trigger & flag != 0).map(|(event, _)| event).sum()
}

pub(super) fn to_flags(board: &Board, happened: u32) -> u32 {
    events(board).filter(|(event, _)| happened & event != 0).map(|(_, flag)| flag).sum()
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
    if let unknown @ 1.. = trigger & !to_flags(vm.board, u32::MAX) {
        let digits = if is_stm32(vm.board) { 8 } else { 4 };
        return Err(vm.value_error(format!("trigger 0x{unknown:0digits$x} unsupported")));
    }
    if is_esp32(vm.board) && (is_hard || vm.peripheral_id(this) == 0) {
        return Err(vm.value_error(if is_hard {
            "hard IRQ is not supported"
        } else {
            "REPL UART does not support IRQs"
        }));
    }
    if args.positional.len() > 1 || !args.keywords.is_empty() {
        vm.set_handler(irq, handler.present().unwrap_or(Value::NONE), trigger, is_hard)?;
    }
    Ok(irq)
}

/// The Pico's firmware waits until its count of milliseconds has gone past the timeout.
fn deadline(vm: &mut Vm, this: Value, timeout: u8) -> Duration {
    let (now, millis) = (vm.uptime(), u64::from(vm.mem.word(vm.native_part(this), timeout)));
    match vm.board.port {
        Port::Rp2 => Duration::from_millis(now.as_millis() as u64 + millis + 1),
        _ => now.saturating_add(Duration::from_millis(millis)),
    }
}

fn sleep_until(vm: &mut Vm, time: Duration) -> Res<()> {
    let left = time.saturating_sub(vm.uptime());
    vm.scoped(|vm| vm.sleep(left))
}

/// The next character, if one comes by a time.
fn receive(vm: &mut Vm, this: Value, limit: Duration) -> Res<Option<u8>> {
    loop {
        let byte = with_serial(vm, this, |serial| serial.received.pop_front())?;
        if byte.is_some() || vm.uptime() >= limit {
            return Ok(byte);
        }
        let nap = vm.uptime().saturating_add(READ_NAP).min(limit);
        let step = vm.next_hardware_event().map_or(nap, |event| event.min(nap));
        sleep_until(vm, if vm.machine.has_parts() { step } else { limit })?;
    }
}

/// Gives less than was asked for once no character comes within the timeouts.
fn read(vm: &mut Vm, this: Value, target: Span) -> Res<Option<usize>> {
    if is_esp8266(vm.board) && vm.peripheral_id(this) == 1 {
        return Err(vm.error(types::OS_ERROR, "UART(1) can't read"));
    }
    for done in 0..target.len as usize {
        let limit = deadline(vm, this, if done == 0 { TIMEOUT } else { TIMEOUT_CHAR });
        let Some(byte) = receive(vm, this, limit)? else { return Ok((done > 0).then_some(done)) };
        vm.mem.bytes_mut(target).iter_mut().skip(done).take(1).for_each(|place| *place = byte);
    }
    Ok(Some(target.len as usize))
}

fn finish_sending(vm: &mut Vm, this: Value) -> Res<()> {
    let done_at = with_uart(vm, this, |uart, _| uart.done_at())?;
    sleep_until(vm, done_at)
}

/// Until when a write waits for room. Only the Pico's gives up while the UART is sending.
fn write_deadline(vm: &mut Vm, this: Value, timeout: u8) -> Res<Duration> {
    if is_rp2(vm.board) {
        Ok(deadline(vm, this, timeout))
    } else {
        with_uart(vm, this, |uart, _| uart.done_at())
    }
}

/// Offers the bytes after the first `done`, and gives how many were taken.
fn send(vm: &mut Vm, this: Value, bytes: Span, done: u32) -> Res<u32> {
    let (id, room) = (index(vm, this), with_uart(vm, this, |uart, _| uart.room())?);
    let offered = Vec::from_iter(vm.mem.bytes(bytes).iter().skip(done as usize).take(room as usize).copied());
    vm.with_hardware(|machine, _| machine.send_serial(id, &offered))
}

/// Takes less than all if the buffer stays full for longer than the timeouts allow.
fn write(vm: &mut Vm, this: Value, bytes: Span) -> Res<Option<usize>> {
    match (vm.board.port, vm.peripheral_id(this)) {
        (Port::Esp32, 0) => return Err(vm.not_simulated("writing to the REPL's UART")),
        (Port::Esp8266, 0) if vm.mem.word(this, TX) == CONSOLE_TX => {
            vm.host.write(Stream::Stdout, vm.mem.bytes(bytes))
        }
        _ => {}
    }
    let mut done = send(vm, this, bytes, 0)?;
    let mut limit = write_deadline(vm, this, TIMEOUT)?;
    while done < bytes.len {
        let (taken, refill) =
            (send(vm, this, bytes, done)?, with_uart(vm, this, |uart, _| uart.next_refill())?);
        if taken > 0 {
            (done, limit) = (done + taken, write_deadline(vm, this, TIMEOUT_CHAR)?);
        } else if vm.uptime() < limit {
            sleep_until(vm, refill.map_or(limit, |refill| refill.min(limit)))?;
        } else {
            return Ok((done > 0).then_some(done as usize));
        }
    }
    // The pyboard has no buffer to send from.
    if is_stm32(vm.board) {
        finish_sending(vm, this)?;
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
        Control::Flush => finish_sending(vm, this).map(|()| 0),
        _ => Err(vm.errno_error(EINVAL)),
    }
}
