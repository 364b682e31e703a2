//! `pyb.Switch` and `pyb.ExtInt`, whose callbacks are always hard, and `pyb.Accel`.

use std::io::Write;

use ferrule_machine::{EDGE_FALLING, EDGE_RISING, PinMode, Source};

use crate::modules::machine::irq::{PARENT, TRIGGER};
use crate::modules::machine::pin::irq::{FALLING, LINES, RISING, owner_of_line};
use crate::modules::machine::pin::{self, stm32::STM32};
use crate::modules::machine::ports::{is_stm32, numbers, unsimulated};
use crate::native::{Args, Member, Native};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const IRQ_MODES: [i32; 3] = [RISING[STM32], FALLING[STM32], RISING[STM32] | FALLING[STM32]];
/// What turns each of those into a mode that only wakes the processor.
const TO_EVENT: i32 = 0x1_0000;
const PULL_UP: i32 = 1;
const PULL_DOWN: i32 = 2;

/// A switch's callback takes no argument.
static CALL: Native = Native::new(1..=1, |vm, args| vm.begin_call(args[0], Args::default()));

pub(crate) const SWITCH: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        args.only_positional(vm, 0..=0)?;
        vm.peripheral_object(types::PYB_SWITCH, vm.board.pin_named("SW").unwrap_or(0), &[])
    }),
    print: Some(|_, out, _, _| {
        out.extend_from_slice(b"Switch()");
        Ok(())
    }),
    call: Some(|vm, this, args| args.only_positional(vm, 0..=0).and_then(|_| is_pressed(vm, this))),
    members: &[&[
        Member::function(q!(value), 1..=1, |vm, args| is_pressed(vm, args[0])),
        Member::function(q!(callback), 2..=2, |vm, args| {
            let handler = if args[1] == Value::NONE { Value::NONE } else { vm.native_object(&CALL)? };
            register(vm, vm.peripheral_id(args[0]), [FALLING[STM32], PULL_UP], handler, args[1])
        }),
    ]],
    ..TypeDef::named(q!(Switch))
};

/// Its id is its pin.
pub(crate) const EXT_INT: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(|vm, out, this, _| {
        _ = write!(out, "<ExtInt line={}>", vm.peripheral_id(this) % LINES);
        Ok(())
    }),
    members: &[
        &[
            Member::function(q!(line), 1..=1, |vm, args| {
                Ok(Value::small((vm.peripheral_id(args[0]) % LINES).into()))
            }),
            Member::function(q!(enable), 1..=1, |vm, args| {
                let source = Source::Pin(vm.peripheral_id(args[0]));
                let Some(irq) = vm.modules.handlers.of(source) else { return Ok(Value::NONE) };
                vm.set_trigger(source, irq, vm.mem.word(irq, TRIGGER)).map(|()| Value::NONE)
            }),
            Member::function(q!(disable), 1..=1, |vm, args| {
                let source = Source::Pin(vm.peripheral_id(args[0]));
                vm.with_hardware(|machine, _| machine.interrupts.enable(source, 0)).map(|()| Value::NONE)
            }),
            Member::function(q!(swint), 1..=1, |vm, args| {
                let source = Source::Pin(vm.peripheral_id(args[0]));
                vm.with_hardware(|machine, _| machine.interrupts.raise(source, EDGE_RISING | EDGE_FALLING))?;
                Ok(Value::NONE)
            }),
            unsimulated!(q!(regs), "ExtInt.regs"),
        ],
        numbers![is_stm32;
            q!(IRQ_RISING) => IRQ_MODES[0],
            q!(IRQ_FALLING) => IRQ_MODES[1],
            q!(IRQ_RISING_FALLING) => IRQ_MODES[2],
            q!(EVT_RISING) => IRQ_MODES[0] + TO_EVENT,
            q!(EVT_FALLING) => IRQ_MODES[1] + TO_EVENT,
            q!(EVT_RISING_FALLING) => IRQ_MODES[2] + TO_EVENT,
        ],
    ],
    ..TypeDef::named(q!(ExtInt))
};

/// What the accelerometer reads along each axis, on a board that lies flat and still.
const GRAVITY: [i32; 3] = [0, 0, 21];
/// Its `TILT` register then.
const LYING_ON_FRONT: i32 = 1;
/// `filtered_xyz` adds this many readings up.
const FILTER_DEPTH: i32 = 4;

pub(crate) const ACCEL: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        args.only_positional(vm, 0..=0)?;
        vm.peripheral_object(types::PYB_ACCEL, 0, &[])
    }),
    members: &[&[
        Member::function(q!(x), 1..=1, |_, _| Ok(Value::small(GRAVITY[0]))),
        Member::function(q!(y), 1..=1, |_, _| Ok(Value::small(GRAVITY[1]))),
        Member::function(q!(z), 1..=1, |_, _| Ok(Value::small(GRAVITY[2]))),
        Member::function(q!(tilt), 1..=1, |_, _| Ok(Value::small(LYING_ON_FRONT))),
        Member::function(q!(filtered_xyz), 1..=1, |vm, _| {
            vm.new_tuple(&GRAVITY.map(|axis| Value::small(FILTER_DEPTH * axis)))
        }),
        unsimulated!(q!(read), "Accel.read"),
        unsimulated!(q!(write), "Accel.write"),
    ]],
    ..TypeDef::named(q!(Accel))
};

fn is_pressed(vm: &mut Vm, this: Value) -> Res {
    vm.read_pin(vm.peripheral_id(this)).map(|high| Value::bool(!high))
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let [pin, mode, pull, callback] = args.parse(vm, [q!(pin), q!(mode), q!(pull), q!(callback)], 4, 4)?;
    let [mode, pull] = vm.ints_or([mode, pull], [0; 2])?;
    match pin.as_small() {
        Some(line @ ..16) => {
            return Err(vm.value_error(format!("ExtInt vector {line} < 16, use a Pin object")));
        }
        Some(_) => return Err(vm.not_simulated("the interrupt lines that are not a pin's")),
        None => {}
    }
    let gpio = pin::to_gpio(vm, pin)?;
    let line = gpio % LINES;
    if IRQ_MODES.contains(&mode.wrapping_sub(TO_EVENT)) {
        return Err(vm.not_simulated("the EVT_ modes of ExtInt"));
    }
    let refusal = if !IRQ_MODES.contains(&mode) {
        format!("invalid ExtInt Mode: {mode}")
    } else if !(0..=PULL_DOWN).contains(&pull) {
        format!("invalid ExtInt Pull: {pull}")
    } else if callback != Value::NONE && owner_of_line(vm, line).is_some() {
        format!("ExtInt vector {line} is already in use")
    } else {
        register(vm, gpio, [mode, pull], callback, Value::small(line.into()))?;
        return vm.new_object([types::PYB_EXT_INT, Value(gpio.into())]);
    };
    Err(vm.value_error(refusal))
}

/// Takes the pin's interrupt line from whatever has it.
fn register(vm: &mut Vm, gpio: u8, [mode, pull]: [i32; 2], handler: Value, argument: Value) -> Res {
    if let Some((owner, parent)) = owner_of_line(vm, gpio % LINES) {
        let irq = vm.irq_object(Source::Pin(owner), parent)?;
        vm.set_handler(irq, Value::NONE, 0, true)?;
    }
    if handler != Value::NONE {
        vm.edit_pin(gpio, |pin| {
            pin.set_latched_mode(PinMode::Input, None);
            (pin.pull_up, pin.pull_down) = (pull == PULL_UP, pull == PULL_DOWN);
        })?;
        let irq = vm.irq_object(Source::Pin(gpio), argument)?;
        vm.mem.set_field(irq, PARENT, argument);
        vm.set_handler(irq, handler, mode as u32, true)?;
    }
    Ok(Value::NONE)
}
