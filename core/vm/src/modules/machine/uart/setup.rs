//! How each port sets a UART up, and prints it.

use std::io::Write;

use ferrule_boards::{NO_PIN, Port};
use ferrule_machine::{Function, Serial, SerialFormat, Source, Uart};

use super::{finish_sending, with_serial, with_uart};
use crate::modules::machine::irq::TRIGGER;
use crate::modules::machine::peripheral::FIRST_FIELD;
use crate::modules::machine::pin;
use crate::modules::machine::ports::{ABSENT, ESP_FAIL, is_esp, is_esp32, is_esp8266, is_rp2, is_stm32};
use crate::native::{Args, MANY};
use crate::protocol::Style;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const TX: u8 = FIRST_FIELD;
const RX: u8 = TX + 1;
const CTS: u8 = TX + 2;
const RTS: u8 = TX + 3;
const BITS: u8 = TX + 4;
const STOP: u8 = TX + 5;
/// Zero while the UART is off.
pub(super) const BAUDRATE: u8 = TX + 6;
/// None, even or odd.
const PARITY: u8 = TX + 7;
/// In milliseconds, for the first character and for each next one.
pub(super) const TIMEOUT: u8 = TX + 8;
pub(super) const TIMEOUT_CHAR: u8 = TX + 9;
const INVERT: u8 = TX + 10;
const FLOW: u8 = TX + 11;
/// The size of each buffer is followed by its address, or by null until it is made.
const RX_SIZE: u8 = TX + 12;
const TX_SIZE: u8 = TX + 14;

const FIELD_COUNT: usize = 16;

const CLASS: &str = "machine.UART";
pub(super) const INVERT_TX: [i32; 4] = [1, 0x20, ABSENT, ABSENT];
pub(super) const INVERT_RX: [i32; 4] = [2, 4, ABSENT, ABSENT];
pub(super) const INVERT_RTS: [i32; 4] = [ABSENT, 0x40, ABSENT, ABSENT];
pub(super) const INVERT_CTS: [i32; 4] = [ABSENT, 8, ABSENT, ABSENT];
pub(super) const FLOW_CTS: [i32; 4] = [1, 2, ABSENT, 0x200];
pub(super) const FLOW_RTS: [i32; 4] = [2, 1, ABSENT, 0x100];
const INVERSIONS: &[(&str, [i32; 4])] =
    &[("INV_TX", INVERT_TX), ("INV_RX", INVERT_RX), ("INV_RTS", INVERT_RTS), ("INV_CTS", INVERT_CTS)];
const FLOWS: &[(&str, [i32; 4])] = &[("RTS", FLOW_RTS), ("CTS", FLOW_CTS)];

const RX_BYTES: [u32; 4] = [256, 256, 15, 64];
const TX_BYTES: [u32; 4] = [256, 256, 0, 1];
/// By how much an ESP's FIFO is larger than the one that `Uart` has.
const LARGER_FIFO: u32 = 95;
/// The ESP8266's UART 0 has these pins, or the usual ones.
const SWAPPED_PINS: [u8; 2] = [15, 13];

/// The bit of a flag, or none if the port lacks it.
fn flag(vm: &Vm, row: [i32; 4]) -> u32 {
    vm.board.pick(row).max(0) as u32
}

pub(super) fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    args.check_count(vm, 1..=MANY)?;
    let id = vm.to_peripheral_id(CLASS, args.positional[0])?;
    let is_new = !vm.modules.peripherals.contains_key(&(types::UART, id));
    let this = vm.peripheral_object(types::UART, id, &[0; FIELD_COUNT])?;
    if is_new || is_esp8266(vm.board) {
        set_defaults(vm, this);
    }
    if is_rp2(vm.board) {
        for (size, bytes) in [(RX_SIZE, RX_BYTES), (TX_SIZE, TX_BYTES)] {
            vm.set_fields(this, &[(size, Some(vm.board.pick(bytes) as i32)), (size + 1, Some(0))]);
        }
    }
    if !is_stm32(vm.board) || args.positional.len() > 1 || !args.keywords.is_empty() {
        init(vm, this, args.skip(1))?;
    }
    Ok(this)
}

fn set_defaults(vm: &mut Vm, this: Value) {
    let [tx, rx, cts, rts] = vm.default_pins(CLASS, vm.peripheral_id(this));
    let (rx_size, tx_size) = (vm.board.pick(RX_BYTES), vm.board.pick(TX_BYTES));
    let words: [u32; FIELD_COUNT] = [tx, rx, cts, rts, 8, 1, 0, 0, 0, 0, 0, 0, rx_size, 0, tx_size, 0];
    (TX..).zip(words).for_each(|(field, word)| vm.mem.set_word(this, field, word));
}

/// What is not given stays as it was, except on the pyboard, and for the ESP8266's timeouts.
pub(super) fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    #[rustfmt::skip]
    let names = [
        q!(baudrate), q!(bits), q!(parity), q!(stop), q!(timeout), q!(timeout_char), q!(rxbuf),
        q!(tx), q!(rx), q!(cts), q!(rts), q!(invert), q!(txbuf), q!(flow), q!(read_buf_len),
    ];
    vm.refuse_keywords(args, [&names[14..], &names[14..], &names[9..], &names[7..13]])?;
    let [
        baudrate,
        bits,
        parity,
        stop,
        timeout,
        timeout_char,
        rxbuf,
        tx,
        rx,
        cts,
        rts,
        invert,
        txbuf,
        flow,
        old_rxbuf,
    ] = args.parse(vm, names, is_stm32(vm.board).into(), 4)?;
    let [baudrate, bits, stop] = vm.settings([baudrate, bits, stop])?.map(|it| it.filter(|&it| it > 0));
    let [timeout, timeout_char, invert, flow, txbuf, rxbuf, old_rxbuf] = vm
        .settings([timeout, timeout_char, invert, flow, txbuf, rxbuf, old_rxbuf])?
        .map(|it| it.filter(|&it| it >= 0));
    let parity =
        if parity == Value::NONE { Some(0) } else { vm.settings([parity])?[0].map(|it| 1 + (it & 1)) };
    check_frame(vm, bits, parity, stop)?;
    match vm.board.port {
        Port::Stm32 => set_defaults(vm, this),
        Port::Esp32 if vm.mem.word(this, BAUDRATE) == 0 => set_defaults(vm, this),
        Port::Esp8266 => vm.set_fields(this, &[(TIMEOUT, Some(0)), (TIMEOUT_CHAR, Some(0))]),
        _ => {}
    }
    let baudrate = baudrate.map(|wanted| to_rate(vm, this, wanted as u32)).transpose()?;
    vm.set_fields(this, &[(BAUDRATE, baudrate), (BITS, bits), (PARITY, parity), (STOP, stop)]);
    choose_pins(vm, this, [tx, rx, cts, rts])?;
    let [timeout, timeout_char] = [timeout, timeout_char].map(|millis| millis.map(|millis| millis & 0xffff));
    vm.set_fields(this, &[(TIMEOUT, timeout), (TIMEOUT_CHAR, timeout_char)]);
    for (field, mask, flags, [rp2_error, error]) in [
        (INVERT, invert, INVERSIONS, ["bad inversion mask", "invalid inversion mask"]),
        (FLOW, flow, FLOWS, ["bad hardware flow control mask", "invalid flow control mask"]),
    ] {
        let known: u32 = flags.iter().map(|&(_, row)| flag(vm, row)).sum();
        if mask.is_some_and(|mask| mask as u32 & !known != 0) && !is_stm32(vm.board) {
            return Err(vm.value_error(if is_rp2(vm.board) { rp2_error } else { error }));
        }
        vm.set_fields(this, &[(field, mask)]);
    }
    set_buffer_size(vm, this, RX_SIZE, rxbuf.or(old_rxbuf), "rxbuf too large")?;
    set_buffer_size(vm, this, TX_SIZE, txbuf, "txbuf too large")?;
    if !args.positional.is_empty() || !args.keywords.is_empty() || vm.mem.word(this, BAUDRATE) == 0 {
        start(vm, this)?;
    }
    Ok(Value::NONE)
}

fn check_frame(vm: &mut Vm, bits: Option<i32>, parity: Option<i32>, stop: Option<i32>) -> Res<()> {
    let (bits, parity_bits) = (bits.unwrap_or(8), i32::from(parity > Some(0)));
    Err(match vm.board.port {
        Port::Esp32 | Port::Esp8266 if !(5..=8).contains(&bits) => vm.value_error("invalid data bits"),
        Port::Esp32 | Port::Esp8266 if stop > Some(2) => vm.value_error("invalid stop bits"),
        Port::Stm32 if !(8 - parity_bits..=9 - parity_bits).contains(&bits) => {
            vm.value_error("unsupported combination of bits and parity")
        }
        Port::Stm32 if bits == 9 => vm.not_simulated("a UART's characters of 9 bits"),
        _ => return Ok(()),
    })
}

fn to_rate(vm: &mut Vm, this: Value, wanted: u32) -> Res<i32> {
    let rate = vm.machine.uart_rate(vm.peripheral_id(this), wanted);
    if is_stm32(vm.board) && rate.abs_diff(wanted) > rate / 20 {
        return Err(vm.value_error(format!("set baudrate {rate} is not within 5% of desired value")));
    }
    Ok(rate as i32)
}

fn choose_pins(vm: &mut Vm, this: Value, given @ [tx, rx, cts, rts]: [Value; 4]) -> Res<()> {
    if is_esp8266(vm.board) {
        let usual = vm.default_pins::<2>(CLASS, 0).map(|gpio| gpio as u8);
        let mut pins = usual;
        for (gpio, given) in pins.iter_mut().zip(given) {
            *gpio = given.present().map_or(Ok(*gpio), |given| pin::to_gpio(vm, given))?;
        }
        if ![usual, SWAPPED_PINS].contains(&pins) {
            return Err(vm.value_error("invalid tx/rx"));
        }
        if vm.peripheral_id(this) == 0 {
            vm.set_fields(this, &[(TX, Some(pins[0].into())), (RX, Some(pins[1].into()))]);
        }
        return Ok(());
    }
    let mut lines = [("tx", TX, tx), ("rx", RX, rx), ("cts", CTS, cts), ("rts", RTS, rts)];
    for (_, field, given) in lines.iter_mut().filter(|line| is_esp32(vm.board) && line.2 == Value::small(-1))
    {
        vm.mem.set_word(this, *field, NO_PIN.into());
        *given = Value::NULL;
    }
    vm.choose_pins(CLASS, this, &lines)?;
    let can_drive = [TX, RTS].into_iter().all(|line| vm.can_drive(vm.mem.word(this, line) as u8));
    if can_drive { Ok(()) } else { Err(vm.esp_error(ESP_FAIL)) }
}

fn set_buffer_size(
    vm: &mut Vm,
    this: Value,
    field: u8,
    size: Option<i32>,
    too_large: &'static str,
) -> Res<()> {
    let size = match (vm.board.port, size) {
        (Port::Rp2, Some(32767..)) => return Err(vm.value_error(too_large)),
        (Port::Rp2 | Port::Esp8266, Some(0)) => None,
        (Port::Rp2, Some(size)) => Some(size.max(32)),
        _ => size,
    };
    let size = size.filter(|&size| size as u32 != vm.mem.word(this, field));
    if size.is_some() && is_esp32(vm.board) && vm.peripheral_id(this) == 0 {
        return Err(vm.value_error("REPL UART buffer size is fixed"));
    }
    vm.set_fields(this, &[(field, size), (field + 1, size.and(Some(0)))]);
    Ok(())
}

fn start(vm: &mut Vm, this: Value) -> Res<()> {
    if vm.mem.word(this, BAUDRATE) == 0 {
        let rate = to_rate(vm, this, 115_200)?;
        vm.set_fields(this, &[(BAUDRATE, Some(rate)), (TIMEOUT_CHAR, is_rp2(vm.board).then_some(0))]);
    }
    let [baudrate, bits, parity, stop, timeout_char, invert, flow, tx_size] =
        [BAUDRATE, BITS, PARITY, STOP, TIMEOUT_CHAR, INVERT, FLOW, TX_SIZE]
            .map(|field| vm.mem.word(this, field));
    let character_ms = 13_000 / baudrate.max(1) + 1;
    vm.mem.set_word(
        this,
        TIMEOUT_CHAR,
        timeout_char.max(vm.board.pick([character_ms, 0, character_ms, character_ms + 1])),
    );
    let [inverts_tx, inverts_rx] = [INVERT_TX, INVERT_RX].map(|row| invert & flag(vm, row) != 0);
    let [uses_cts, uses_rts] = [FLOW_CTS, FLOW_RTS].map(|row| flow & flag(vm, row) != 0);
    for (line, is_used) in [(TX, true), (RX, true), (CTS, uses_cts), (RTS, uses_rts)] {
        if is_used {
            vm.give_pin(vm.mem.word(this, line) as u8, Function::Uart)?;
        }
    }
    let [tx, rx] = [TX, RX].map(|line| vm.mem.word(this, line) as u8);
    vm.edit_pin(tx, |pin| pin.drive(Function::Uart, Some(!inverts_tx)))?;
    if is_rp2(vm.board) {
        for size in [RX_SIZE, TX_SIZE] {
            if vm.mem.word(this, size + 1) == 0 {
                let buffer = vm.alloc((vm.mem.word(this, size) as usize).saturating_add(1))?;
                vm.mem.set_word(this, size + 1, buffer);
            }
        }
    } else {
        vm.edit_pin(rx, |pin| (pin.pull_up, pin.pull_down) = (true, false))?;
    }
    let format = SerialFormat {
        tx,
        rx,
        inverts_tx,
        inverts_rx,
        baudrate,
        data_bits: bits.clamp(5, 8),
        parity: (parity > 0).then_some(parity == 2),
        buffer_size: vm.mem.word(this, RX_SIZE) as u16 as usize,
    };
    with_serial(vm, this, |serial| *serial = Serial::new(format))?;
    let frame_bits = 1 + (bits & 0xff) + parity.min(1) + (stop & 0xff);
    let buffer_size = (tx_size & 0xffff) + if is_esp(vm.board) { LARGER_FIFO } else { 0 };
    with_uart(vm, this, |uart, _| *uart = Uart::new(baudrate, frame_bits, buffer_size))
}

/// The ESP8266's firmware does nothing.
pub(super) fn deinit(vm: &mut Vm, this: Value) -> Res {
    if is_esp8266(vm.board) {
        return Ok(Value::NONE);
    }
    finish_sending(vm, this)?;
    let source = Source::Uart(vm.peripheral_id(this));
    vm.modules.handlers.set(source, None);
    vm.machine.interrupts.enable(source, 0);
    vm.set_fields(this, &[BAUDRATE, RX_SIZE + 1, TX_SIZE + 1].map(|field| (field, Some(0))));
    with_serial(vm, this, |serial| *serial = Serial::default())?;
    with_uart(vm, this, |uart, _| *uart = Uart::default()).map(|()| Value::NONE)
}

/// The names of the flags that are set in a field, if any are.
fn flag_names(vm: &Vm, this: Value, field: u8, flags: &[(&str, [i32; 4])]) -> Option<String> {
    let set = flags.iter().filter(|&&(_, row)| vm.mem.word(this, field) & flag(vm, row) != 0);
    Some(Vec::from_iter(set.map(|&(name, _)| name)).join("|")).filter(|names| !names.is_empty())
}

pub(super) fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let (id, word) = (vm.peripheral_id(this), |field| vm.mem.word(this, field));
    if is_stm32(vm.board) && word(BAUDRATE) == 0 {
        _ = write!(out, "UART({id})");
        return Ok(());
    }
    let [tx, rx, rts, cts] = [TX, RX, RTS, CTS].map(|line| vm.pin_text(word(line) as u8));
    let (rxbuf, txbuf) = (word(RX_SIZE), word(TX_SIZE));
    let timeouts = format!("timeout={}, timeout_char={}", word(TIMEOUT), word(TIMEOUT_CHAR));
    let (invert, flow) = (flag_names(vm, this, INVERT, INVERSIONS), flag_names(vm, this, FLOW, FLOWS));
    let trigger = vm.modules.handlers.of(Source::Uart(id)).map_or(0, |irq| vm.mem.word(irq, TRIGGER));
    let rest = match vm.board.port {
        Port::Rp2 | Port::Unix => {
            let invert = invert.as_deref().unwrap_or("None");
            format!(
                "tx={tx}, rx={rx}, txbuf={txbuf}, rxbuf={rxbuf}, {timeouts}, invert={invert}, irq={trigger}"
            )
        }
        Port::Esp32 => {
            let flags = [("invert", invert), ("flow", flow)];
            let flags = String::from_iter(
                flags.iter().filter_map(|(name, set)| Some(format!(", {name}={}", set.as_ref()?))),
            );
            format!(
                "tx={tx}, rx={rx}, rts={rts}, cts={cts}, txbuf={txbuf}, rxbuf={rxbuf}, {timeouts}, irq={trigger}{flags}"
            )
        }
        Port::Esp8266 => format!("rxbuf={rxbuf}, {timeouts}"),
        Port::Stm32 => {
            let irq = if trigger == 0 { String::new() } else { format!("; irq={trigger:#x}") };
            format!("flow={}, {timeouts}, rxbuf={rxbuf}{irq}", flow.as_deref().unwrap_or("0"))
        }
    };
    let parity = ["None", "0", "1"][word(PARITY) as usize % 3];
    _ = write!(
        out,
        "UART({id}, baudrate={}, bits={}, parity={parity}, stop={}, {rest})",
        word(BAUDRATE),
        word(BITS),
        word(STOP)
    );
    Ok(())
}
