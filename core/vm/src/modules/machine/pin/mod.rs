//! `machine.Pin`. Each pin has one object, outside the heap: its type and its number.

pub(crate) mod irq;
mod modes;
pub(crate) mod stm32;

use ferrule_boards::{Board, Port};
use ferrule_machine::{Function, Pin};
use modes::{ALT, IN, OPEN_DRAIN, OUT, PULL_DOWN, PULL_UP, init, print};

use super::ports::{ABSENT, by_port, is_esp, is_esp32, is_esp8266, is_rp2, is_stm32, numbers, unsimulated};
use crate::native::{Args, MANY, Member};
use crate::objects::table;
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const GPIO: u8 = 1;
const PIN_BYTES: u32 = 8;

pub(crate) const PIN: TypeDef = TypeDef {
    construct: Some(construct),
    call: Some(|vm, this, args| args.only_positional(vm, 0..=1).and_then(|args| value(vm, this, args))),
    print: Some(print),
    members: &[MEMBERS, CONSTANTS, STRENGTHS, FUNCTIONS, RP2350_FUNCTIONS, stm32::METHODS, stm32::CONSTANTS],
    ..TypeDef::named(q!(Pin))
};
/// These two get their members with `Pin`.
pub(crate) const BOARD_NAMES: TypeDef = TypeDef::named(q!(board));
pub(crate) const CPU_NAMES: TypeDef = TypeDef::named(q!(cpu));

const MEMBERS: &[Member] = &[
    Member::keywords(q!(init), 1..=MANY, |vm, args| init(vm, args.positional[0], args.skip(1))),
    Member::function(q!(value), 1..=2, |vm, args| value(vm, args[0], &args[1..])),
    Member::function(q!(low), 1..=1, |vm, args| change(vm, args[0], |pin| pin.write(false)))
        .only_on(|board| !is_esp(board)),
    Member::function(q!(high), 1..=1, |vm, args| change(vm, args[0], |pin| pin.write(true)))
        .only_on(|board| !is_esp(board)),
    Member::function(q!(off), 1..=1, |vm, args| change(vm, args[0], |pin| pin.write(false))),
    Member::function(q!(on), 1..=1, |vm, args| change(vm, args[0], |pin| pin.write(true))),
    Member::function(q!(toggle), 1..=1, |vm, args| change(vm, args[0], Pin::toggle))
        .only_on(|board| !is_stm32(board)),
    Member::keywords(q!(irq), 1..=MANY, irq::set),
    Member::built(q!(board), |vm| name_pins(vm, types::PIN_BOARD_NAMES, vm.board.board_pin_names()))
        .only_on(|board| !is_esp8266(board)),
    Member::built(q!(cpu), |vm| name_pins(vm, types::PIN_CPU_NAMES, vm.board.cpu_pin_names()))
        .only_on(|board| board.pins.takes_cpu_names),
];

const CONSTANTS: &[Member] = by_port![
    q!(IN) => IN,
    q!(OUT) => OUT,
    q!(OPEN_DRAIN) => OPEN_DRAIN,
    q!(ALT) => ALT,
    q!(PULL_UP) => PULL_UP,
    q!(PULL_DOWN) => PULL_DOWN,
    q!(IRQ_RISING) => irq::RISING,
    q!(IRQ_FALLING) => irq::FALLING,
    q!(WAKE_LOW) => [ABSENT, irq::ESP_LOW as i32, ABSENT, ABSENT],
    q!(WAKE_HIGH) => [ABSENT, irq::ESP_HIGH as i32, ABSENT, ABSENT],
];

const STRENGTHS: &[Member] =
    numbers![is_esp32; q!(DRIVE_0) => 0, q!(DRIVE_1) => 1, q!(DRIVE_2) => 2, q!(DRIVE_3) => 3,];

const FUNCTIONS: &[Member] = numbers![is_rp2;
    q!(ALT_SPI) => Function::Spi as i32,
    q!(ALT_UART) => Function::Uart as i32,
    q!(ALT_I2C) => Function::I2c as i32,
    q!(ALT_PWM) => Function::Pwm as i32,
    q!(ALT_SIO) => Function::Sio as i32,
    q!(ALT_PIO0) => Function::Pio0 as i32,
    q!(ALT_PIO1) => Function::Pio1 as i32,
    q!(ALT_GPCK) => Function::Gpck as i32,
    q!(ALT_USB) => Function::Usb as i32,
];

const RP2350_FUNCTIONS: &[Member] = &[
    unsimulated!(q!(ALT_PIO2), "Pin.ALT_PIO2").only_on(is_rp2350),
    unsimulated!(q!(ALT_HSTX), "Pin.ALT_HSTX").only_on(is_rp2350),
    unsimulated!(q!(ALT_XIP_CS1), "Pin.ALT_XIP_CS1").only_on(is_rp2350),
    unsimulated!(q!(ALT_CORESIGHT_TRACE), "Pin.ALT_CORESIGHT_TRACE").only_on(is_rp2350),
    unsimulated!(q!(ALT_UART_AUX), "Pin.ALT_UART_AUX").only_on(is_rp2350),
];

fn is_rp2350(board: &Board) -> bool {
    board.has_any("rp2350")
}

pub(crate) fn object(vm: &mut Vm, gpio: u8) -> Res {
    if vm.modules.pins == 0 {
        let count = u32::from(vm.board.gpio_count);
        vm.modules.pins = vm.in_rom(|vm| vm.alloc((count * PIN_BYTES) as usize))?;
    }
    let address = vm.modules.pins + u32::from(gpio % vm.board.gpio_count.max(1)) * PIN_BYTES;
    vm.mem.write(address, [types::PIN, Value(gpio.into())]);
    Ok(Value(address))
}

fn name_pins(vm: &mut Vm, owner: Value, names: Vec<(String, u8)>) -> Res {
    let entries =
        names.into_iter().map(|(name, gpio)| Ok([vm.intern_in_rom(&name)?.into(), object(vm, gpio)?]));
    let entries = entries.collect::<Res<Vec<_>>>()?;
    let members = table::new_fixed(vm, &entries)?;
    vm.mem.set_field(owner, types::field::MEMBERS, members);
    Ok(owner)
}

/// The pin that a number, a name or a pin stands for.
fn find(vm: &mut Vm, id: Value) -> Res {
    if vm.is_object(id, types::PIN) {
        return Ok(id);
    }
    if let Some(pin) = stm32::mapped(vm, id)? {
        return Ok(pin);
    }
    if vm.is_str(id) && !is_esp(vm.board) {
        vm.members_of(types::PIN)?;
        for owner in [types::PIN_BOARD_NAMES, types::PIN_CPU_NAMES] {
            if let Some(pin) = table::map(vm.members_of(owner)?).get(vm, id)? {
                return Ok(pin);
            }
        }
    }
    let message = match (vm.board.port, vm.type_of(id)) {
        (Port::Stm32, _) => {
            vm.to_text(id)?;
            format!("Pin({}) doesn't exist", vm.printed(id, Style::Str)?)
        }
        (Port::Rp2, types::STR) => format!("unknown named pin \"{}\"", vm.printed(id, Style::Str)?),
        (_, types::INT) if let Some(gpio) = vm.board.pin_numbered(vm.to_int(id)?.into()) => {
            return object(vm, gpio);
        }
        _ => return Err(vm.value_error("invalid pin")),
    };
    Err(vm.value_error(message))
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    args.check_count(vm, 1..=MANY)?;
    let this = find(vm, args.positional[0])?;
    if args.positional.len() > 1 || !args.keywords.is_empty() {
        init(vm, this, args.skip(1))?;
    }
    Ok(this)
}

fn state(vm: &mut Vm, this: Value) -> Res<Pin> {
    let gpio = vm.mem.word(vm.native_part(this), GPIO);
    vm.machine.pins.get(gpio as usize).copied().ok_or_else(|| vm.corrupt())
}

/// The number of the pin that a number, a name or a pin stands for.
pub(crate) fn to_any_gpio(vm: &mut Vm, id: Value) -> Res<u8> {
    let pin = find(vm, id)?;
    state(vm, pin).map(Pin::gpio)
}

/// As `to_any_gpio`, for a pin of the processor's own.
pub(crate) fn to_gpio(vm: &mut Vm, id: Value) -> Res<u8> {
    match to_any_gpio(vm, id)? {
        gpio if vm.board.pins.on_wireless_chip.contains(gpio) => {
            Err(vm.value_error("expecting a regular GPIO Pin"))
        }
        gpio => Ok(gpio),
    }
}

fn change(vm: &mut Vm, this: Value, edit: impl FnOnce(&mut Pin)) -> Res {
    let gpio = state(vm, this)?.gpio();
    vm.edit_pin(gpio, edit).map(|()| Value::NONE)
}

fn value(vm: &mut Vm, this: Value, args: &[Value]) -> Res {
    match args.first() {
        Some(&level) => vm.truth(level).and_then(|high| change(vm, this, |pin| pin.write(high))),
        None => {
            let gpio = state(vm, this)?.gpio();
            Ok(Value::small(vm.read_pin(gpio)?.into()))
        }
    }
}
