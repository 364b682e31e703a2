//! What only the pyboard's pins have: alternate functions by number, and the older methods of `pyb.Pin`.

use ferrule_boards::Board;
use ferrule_machine::{Function, Pin, PinMode};

use super::irq::LINES;
use super::modes::{ALT, IN, OPEN_DRAIN, OUT, plain_mode, pull_text, to_level, to_pulls};
use super::{change, state};
use crate::modules::machine::peripheral::FIRST_FIELD;
use crate::modules::machine::ports::{is_stm32, numbers, unsimulated};
use crate::native::{Args, Member};
use crate::objects::table;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// This port's place in a row.
pub(crate) const STM32: usize = 3;
const ALT_PUSH_PULL: i32 = ALT[STM32];
const ALT_OPEN_DRAIN: i32 = 0x12;
const ANALOG: i32 = 3;

const FIRST_PORT: i64 = 0x4002_0000;
const PORT_BYTES: i64 = 0x400;

/// The fields of the object that holds a program's own names for pins.
const MAPPER: u8 = FIRST_FIELD;
const NAMES: u8 = MAPPER + 1;

pub(super) const METHODS: &[Member] = &[
    Member::function(q!(name), 1..=1, |vm, args| {
        let gpio = state(vm, args[0])?.gpio();
        vm.new_str(vm.pin_text(gpio).as_bytes())
    })
    .only_on(is_stm32),
    Member::function(q!(names), 1..=1, names).only_on(is_stm32),
    Member::function(q!(port), 1..=1, |vm, args| read(vm, args, |pin| (pin.gpio() / LINES).into()))
        .only_on(is_stm32),
    Member::function(q!(pin), 1..=1, |vm, args| read(vm, args, |pin| (pin.gpio() % LINES).into()))
        .only_on(is_stm32),
    Member::function(q!(gpio), 1..=1, |vm, args| {
        // The firmware makes a small int of the address, which loses its top bit.
        read(vm, args, |pin| (FIRST_PORT + PORT_BYTES * i64::from(pin.gpio() / LINES)) as i32)
    })
    .only_on(is_stm32),
    Member::function(q!(mode), 1..=1, |vm, args| read(vm, args, |pin| mode_of(pin).0)).only_on(is_stm32),
    Member::function(q!(pull), 1..=1, |vm, args| {
        read(vm, args, |pin| i32::from(pin.pull_up) + 2 * i32::from(pin.pull_down))
    })
    .only_on(is_stm32),
    Member::function(q!(af), 1..=1, |vm, args| read(vm, args, |pin| pin.alt.into())).only_on(is_stm32),
    Member::function(q!(mapper), 1..=2, |vm, args| mapping(vm, MAPPER, args.get(1)))
        .class_method()
        .only_on(is_stm32),
    Member::function(q!(dict), 1..=2, |vm, args| mapping(vm, NAMES, args.get(1)))
        .class_method()
        .only_on(is_stm32),
    unsimulated!(q!(af_list), "Pin.af_list").only_on(is_stm32),
    unsimulated!(q!(debug), "Pin.debug").only_on(is_stm32),
];

pub(super) const CONSTANTS: &[Member] = numbers![is_stm32;
    q!(ALT_OPEN_DRAIN) => ALT_OPEN_DRAIN, q!(ANALOG) => ANALOG, q!(PULL_NONE) => 0,
    q!(OUT_PP) => OUT[STM32], q!(OUT_OD) => OPEN_DRAIN[STM32], q!(AF_PP) => ALT_PUSH_PULL, q!(AF_OD) => ALT_OPEN_DRAIN,
    q!(AF1_TIM1) => 1, q!(AF1_TIM2) => 1, q!(AF2_TIM3) => 2, q!(AF2_TIM4) => 2, q!(AF2_TIM5) => 2,
    q!(AF3_TIM8) => 3, q!(AF3_TIM9) => 3, q!(AF3_TIM10) => 3, q!(AF3_TIM11) => 3, q!(AF4_I2C1) => 4,
    q!(AF4_I2C2) => 4, q!(AF5_SPI1) => 5, q!(AF5_SPI2) => 5, q!(AF5_I2S2) => 5, q!(AF6_I2S2) => 6,
    q!(AF7_USART1) => 7, q!(AF7_USART2) => 7, q!(AF7_USART3) => 7, q!(AF8_UART4) => 8, q!(AF8_USART6) => 8,
    q!(AF9_CAN1) => 9, q!(AF9_CAN2) => 9, q!(AF9_TIM12) => 9, q!(AF9_TIM13) => 9, q!(AF9_TIM14) => 9,
];

fn read(vm: &mut Vm, args: &[Value], fact: fn(Pin) -> i32) -> Res {
    state(vm, args[0]).map(|pin| Value::small(fact(pin)))
}

fn names(vm: &mut Vm, args: &[Value]) -> Res {
    let (gpio, list) = (state(vm, args[0])?.gpio(), vm.new_list(&[])?);
    let on_board =
        vm.board.board_pin_names().into_iter().filter(|&(_, pin)| pin == gpio).map(|(name, _)| name);
    for name in std::iter::once(vm.pin_text(gpio)).chain(on_board) {
        let name = vm.new_str(name.as_bytes())?;
        vm.list_push(list, name)?;
    }
    Ok(list)
}

/// Reads or sets one of the ways in which a program names pins.
fn mapping(vm: &mut Vm, field: u8, given: Option<&Value>) -> Res {
    let holder = vm.peripheral_object(types::PIN_BOARD_NAMES, 0, &[Value::NONE.0; 2])?;
    let Some(&given) = given else { return Ok(vm.mem.field(holder, field)) };
    vm.mem.set_field(holder, field, given);
    Ok(Value::NONE)
}

/// The pin that `Pin.mapper` or `Pin.dict` gives for an id.
pub(super) fn mapped(vm: &mut Vm, id: Value) -> Res<Option<Value>> {
    if !is_stm32(vm.board) {
        return Ok(None);
    }
    let mapper = mapping(vm, MAPPER, None)?.given();
    let mut pin =
        mapper.map(|mapper| vm.nested(|vm| vm.call(mapper, &[id]))).transpose()?.and_then(Value::given);
    let names = mapping(vm, NAMES, None)?;
    if pin.is_none() && vm.is_object(names, types::DICT) {
        pin = table::map(names).get(vm, id)?;
    }
    if pin.is_some_and(|pin| !vm.is_object(pin, types::PIN)) {
        return Err(vm.value_error("Pin.mapper didn't return a Pin object"));
    }
    Ok(pin)
}

/// The buses that have a pin, as their function, the number of that, and the chip's name for them.
fn buses_on(board: &Board, gpio: u8) -> impl Iterator<Item = (Function, u8, String)> {
    let classes =
        [("machine.I2C", Function::I2c), ("machine.SPI", Function::Spi), ("machine.UART", Function::Uart)];
    classes.into_iter().flat_map(move |(class, function)| {
        let buses = board.peripheral(class).into_iter().flat_map(|it| it.default_pins).rev();
        buses.filter(move |(_, pins)| pins.contains(&gpio)).map(move |&(id, _)| {
            let (alt, name) = match (function, id) {
                (Function::I2c, _) => (4, "I2C"),
                (Function::Spi, _) => (5, "SPI"),
                (_, 4) => (8, "UART"),
                _ => (if id == 6 { 8 } else { 7 }, "USART"),
            };
            (function, alt, format!("{name}{id}"))
        })
    })
}

/// The number of the alternate function that gives a pin to a bus. Zero on other ports.
pub(crate) fn alt_of(board: &Board, gpio: u8, function: Function) -> u8 {
    if is_stm32(board) {
        buses_on(board, gpio).find(|bus| bus.0 == function).map_or(0, |bus| bus.1)
    } else {
        0
    }
}

/// What an alternate function of a pin is, with its name.
fn function_of(vm: &Vm, gpio: u8, alt: u8) -> Option<(Function, String)> {
    let timers =
        vm.machine.timer_lines(gpio).map(|line| (Function::Pwm, line.alt(), format!("TIM{}", line.timer)));
    timers.chain(buses_on(vm.board, gpio)).find(|it| it.1 == alt).map(|(function, _, name)| (function, name))
}

pub(super) fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [mode, pull, af, level, alt] =
        args.parse(vm, [q!(mode), q!(pull), q!(af), q!(value), q!(alt)], 1, 3)?;
    let (number, [af, alt]) = (vm.to_int(mode)?, vm.settings([af, alt])?);
    let (alt, gpio) = (alt.or(af).unwrap_or(-1), state(vm, this)?.gpio());
    let mode = match number {
        ANALOG => PinMode::Alternate(Function::Analog),
        ALT_PUSH_PULL | ALT_OPEN_DRAIN if (0..16).contains(&alt) => {
            PinMode::Alternate(function_of(vm, gpio, alt as u8).map_or(Function::Other, |it| it.0))
        }
        ALT_PUSH_PULL | ALT_OPEN_DRAIN => return Err(vm.value_error(format!("invalid pin af: {alt}"))),
        _ => plain_mode(vm, number).ok_or_else(|| vm.value_error(format!("invalid pin mode: {number}")))?,
    };
    if let pull @ (..0 | 3..) = vm.int_or(pull.given().unwrap_or_default(), 0)? {
        return Err(vm.value_error(format!("invalid pin pull: {pull}")));
    }
    let (pulls, level) = (to_pulls(vm, pull)?, to_level(vm, level)?);
    change(vm, this, |pin| {
        pin.set_latched_mode(mode, level);
        (pin.pull_up, pin.pull_down) = pulls;
        if matches!(number, ALT_PUSH_PULL | ALT_OPEN_DRAIN) {
            (pin.alt, pin.is_alt_open_drain) = (alt as u8, number == ALT_OPEN_DRAIN);
        }
    })
}

/// Its number and its name.
fn mode_of(pin: Pin) -> (i32, &'static str) {
    match pin.mode() {
        PinMode::Input | PinMode::Alternate(Function::Unconnected) => (IN[STM32], "IN"),
        PinMode::Output => (OUT[STM32], "OUT"),
        PinMode::OpenDrain => (OPEN_DRAIN[STM32], "OPEN_DRAIN"),
        PinMode::Alternate(Function::Analog) => (ANALOG, "ANALOG"),
        PinMode::Alternate(_) if pin.is_alt_open_drain => (ALT_OPEN_DRAIN, "ALT_OPEN_DRAIN"),
        PinMode::Alternate(_) => (ALT_PUSH_PULL, "ALT"),
    }
}

pub(super) fn describe(vm: &Vm, pin: Pin) -> String {
    let ((mode, name), alt) = (mode_of(pin), pin.alt);
    let function = match function_of(vm, pin.gpio(), alt) {
        _ if !matches!(mode, ALT_PUSH_PULL | ALT_OPEN_DRAIN) => String::new(),
        Some((_, function)) => format!(", alt=Pin.AF{alt}_{function}"),
        None => format!(", alt={alt}"),
    };
    let pull = if mode == ANALOG { "" } else { pull_text(pin) };
    format!("Pin.cpu.{}, mode=Pin.{name}{pull}{function}", vm.pin_text(pin.gpio()))
}
