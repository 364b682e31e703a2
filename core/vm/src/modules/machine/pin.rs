//! `machine.Pin` on the RP2040. Each pin has one object, outside the heap: its type and its number.

use std::io::Write;

use ferrule_machine::{EDGE_FALLING, EDGE_RISING, Function, Pin, PinMode, Source};

use crate::native::{Args, MANY, Member};
use crate::objects::table;
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const GPIO: u8 = 1;
const PIN_BYTES: u32 = 8;

const IN: i32 = 0;
const OUT: i32 = 1;
const OPEN_DRAIN: i32 = 2;
const ALT: i32 = 3;
const PULL_UP: i32 = 1;
const PULL_DOWN: i32 = 2;

pub(crate) const PIN: TypeDef = TypeDef {
    construct: Some(construct),
    call: Some(|vm, this, args| args.only_positional(vm, 0..=1).and_then(|args| value(vm, this, args))),
    print: Some(print),
    members: &[MEMBERS],
    ..TypeDef::named(q!(Pin))
};
/// These two get their members with `Pin`.
pub(crate) const BOARD_NAMES: TypeDef = TypeDef::named(q!(board));
pub(crate) const CPU_NAMES: TypeDef = TypeDef::named(q!(cpu));

const MEMBERS: &[Member] = &[
    Member::keywords(q!(init), 1..=MANY, |vm, args| init(vm, args.positional[0], args.skip(1))),
    Member::function(q!(value), 1..=2, |vm, args| value(vm, args[0], &args[1..])),
    Member::function(q!(low), 1..=1, |vm, args| change(vm, args[0], |pin| pin.write(false))),
    Member::function(q!(high), 1..=1, |vm, args| change(vm, args[0], |pin| pin.write(true))),
    Member::function(q!(off), 1..=1, |vm, args| change(vm, args[0], |pin| pin.write(false))),
    Member::function(q!(on), 1..=1, |vm, args| change(vm, args[0], |pin| pin.write(true))),
    Member::function(q!(toggle), 1..=1, |vm, args| change(vm, args[0], Pin::toggle)),
    Member::keywords(q!(irq), 1..=MANY, irq),
    Member::built(q!(board), |vm| name_pins(vm, types::PIN_BOARD_NAMES, vm.board.board_pin_names())),
    Member::built(q!(cpu), |vm| name_pins(vm, types::PIN_CPU_NAMES, vm.board.cpu_pin_names())),
    Member::constant(q!(IN), Value::small(IN)),
    Member::constant(q!(OUT), Value::small(OUT)),
    Member::constant(q!(OPEN_DRAIN), Value::small(OPEN_DRAIN)),
    Member::constant(q!(ALT), Value::small(ALT)),
    Member::constant(q!(PULL_UP), Value::small(PULL_UP)),
    Member::constant(q!(PULL_DOWN), Value::small(PULL_DOWN)),
    Member::constant(q!(IRQ_RISING), Value::small(EDGE_RISING as i32)),
    Member::constant(q!(IRQ_FALLING), Value::small(EDGE_FALLING as i32)),
    Member::constant(q!(ALT_SPI), Value::small(Function::Spi as i32)),
    Member::constant(q!(ALT_UART), Value::small(Function::Uart as i32)),
    Member::constant(q!(ALT_I2C), Value::small(Function::I2c as i32)),
    Member::constant(q!(ALT_PWM), Value::small(Function::Pwm as i32)),
    Member::constant(q!(ALT_SIO), Value::small(Function::Sio as i32)),
    Member::constant(q!(ALT_PIO0), Value::small(Function::Pio0 as i32)),
    Member::constant(q!(ALT_PIO1), Value::small(Function::Pio1 as i32)),
    Member::constant(q!(ALT_GPCK), Value::small(Function::Gpck as i32)),
    Member::constant(q!(ALT_USB), Value::small(Function::Usb as i32)),
];

fn object(vm: &mut Vm, gpio: u8) -> Res {
    if vm.modules.pins == 0 {
        let count = u32::from(vm.board.gpio_count);
        vm.modules.pins = vm.in_rom(|vm| vm.alloc((count * PIN_BYTES) as usize))?;
    }
    let address = vm.modules.pins + u32::from(gpio) * PIN_BYTES;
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
    match vm.type_of(id) {
        types::PIN => Ok(id),
        types::STR => {
            vm.members_of(types::PIN)?;
            for owner in [types::PIN_BOARD_NAMES, types::PIN_CPU_NAMES] {
                if let Some(pin) = table::map(vm.members_of(owner)?).get(vm, id)? {
                    return Ok(pin);
                }
            }
            let name = vm.printed(id, Style::Str)?;
            Err(vm.value_error(format!("unknown named pin \"{name}\"")))
        }
        types::INT if let Some(gpio) = vm.board.pin_numbered(vm.to_int(id)?.into()) => object(vm, gpio),
        _ => Err(vm.value_error("invalid pin")),
    }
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
pub(super) fn to_any_gpio(vm: &mut Vm, id: Value) -> Res<u8> {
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

fn irq(vm: &mut Vm, args: Args<'_>) -> Res {
    let this = vm.native_part(args.positional[0]);
    let gpio = to_gpio(vm, this)?;
    let [handler, trigger, hard] = args.skip(1).parse(vm, [q!(handler), q!(trigger), q!(hard)], 0, 3)?;
    let trigger = vm.int_or(trigger, (EDGE_FALLING | EDGE_RISING) as i32)? as u32;
    let is_hard = vm.truth_or(hard, false)?;
    let irq = vm.irq_object(Source::Pin(gpio), this)?;
    if args.positional.len() > 1 || !args.keywords.is_empty() {
        vm.set_handler(irq, handler.present().unwrap_or(Value::NONE), trigger, is_hard)?;
    }
    Ok(irq)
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

/// Pulls that are not given are turned off, and a level counts only together with an output mode.
fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [mode, pull, level, alt] = args.parse(vm, [q!(mode), q!(pull), q!(value), q!(alt)], 0, 2)?;
    let alt = alt.present().map_or(Ok(Function::Sio as i32), |alt| vm.to_int(alt))?;
    if vm.board.pins.on_wireless_chip.contains(state(vm, this)?.gpio()) {
        if pull.given().is_some() {
            return Err(vm.value_error("pulls are not supported for external pins"));
        }
        if alt != Function::Sio as i32 {
            return Err(vm.value_error("alternate functions are not supported for external pins"));
        }
    }
    let level = level.given().map(|level| vm.truth(level)).transpose()?;
    let mode = match mode.given().map(|mode| vm.to_int(mode)).transpose()? {
        None => None,
        Some(IN) => Some(PinMode::Input),
        Some(OUT) => Some(PinMode::Output),
        Some(OPEN_DRAIN) => Some(PinMode::OpenDrain),
        Some(_) => match state(vm, this)?.function(alt) {
            Some(function) => Some(PinMode::Alternate(function)),
            None => return Err(vm.value_error(format!("invalid pin af: {alt}"))),
        },
    };
    let pull = pull.given().map_or(Ok(0), |pull| vm.to_int(pull))?;
    change(vm, this, |pin| {
        mode.into_iter().for_each(|mode| pin.set_mode(mode, level));
        (pin.pull_up, pin.pull_down) = (pull & PULL_UP != 0, pull & PULL_DOWN != 0);
    })
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let pin = state(vm, this)?;
    let (mode, function) = match pin.mode() {
        PinMode::Input => ("IN", String::new()),
        PinMode::Output => ("OUT", String::new()),
        PinMode::OpenDrain => ("OPEN_DRAIN", String::new()),
        PinMode::Alternate(function) => ("ALT", format!(", alt={}", function.name())),
    };
    let pull = match (pin.pull_up, pin.pull_down) {
        _ if vm.board.pins.on_wireless_chip.contains(pin.gpio()) => "",
        (true, true) => ", pull=PULL_UP|PULL_DOWN",
        (true, false) => ", pull=PULL_UP",
        (false, true) => ", pull=PULL_DOWN",
        (false, false) => "",
    };
    _ = write!(out, "Pin({}, mode={mode}{pull}{function})", (vm.board.pins.name)(pin.gpio()));
    Ok(())
}
