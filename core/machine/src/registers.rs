//! The GPIO registers, for programs that reach them by address.

use std::ops::Range;

use ferrule_boards::Port;

use crate::{Function, Host, Machine, Pin, PinMode};

const SIO_IN: u32 = 0xd000_0004;
/// `GPIO_OUT` and then `GPIO_OE`, each followed by its set, clear and flip forms.
const SIO_OUT: u32 = 0xd000_0010;
const RP2_GPIOS: u8 = 30;

/// By offset: a register and the first of its pins. An output register is followed by its set and clear forms.
const ESP32: &[(u32, Field, u8)] = &[
    (0x04, Field::Latch, 0),
    (0x10, Field::Latch, 32),
    (0x20, Field::Enable, 0),
    (0x2c, Field::Enable, 32),
    (0x3c, Field::Level, 0),
    (0x40, Field::Level, 32),
];
const ESP8266: &[(u32, Field, u8)] =
    &[(0x00, Field::Latch, 0), (0x0c, Field::Enable, 0), (0x18, Field::Level, 0)];
/// The bytes from one of an STM32's ports to the next.
const PORT_STRIDE: u32 = 0x400;

/// What a register holds of each pin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Field {
    Level,
    /// The level that it would drive.
    Latch,
    /// Whether it drives.
    Enable,
    /// These three are an STM32's.
    Mode,
    OpenDrain,
    Pull,
    /// An RP2's function select, of one pin.
    Control,
}

/// What the bits that are written do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Plain,
    Set,
    Clear,
    Flip,
    /// The lower half sets, and the upper half clears.
    SetAndClear,
}

const FORMS: [Form; 4] = [Form::Plain, Form::Set, Form::Clear, Form::Flip];

#[derive(Clone, Copy, Debug)]
pub struct Register {
    field: Field,
    form: Form,
    first_gpio: u8,
    count: u8,
}

impl Register {
    fn bits_per_pin(self) -> u32 {
        match self.field {
            Field::Control => 32,
            Field::Mode | Field::Pull => 2,
            _ => 1,
        }
    }

    /// Each pin, with the place of its bits.
    fn places(self) -> impl Iterator<Item = (u8, u32)> {
        (0..self.count).map(move |place| (self.first_gpio + place, u32::from(place) * self.bits_per_pin()))
    }
}

impl Machine {
    /// Whether an address is in the chip's peripherals, and not in its memory.
    pub fn is_peripheral_address(&self, address: u32) -> bool {
        const ESP_LOWER: Range<u32> = 0x3ff0_0000..0x3ff8_0000;
        match self.board.port {
            Port::Unix => false,
            Port::Esp32 | Port::Esp8266 if ESP_LOWER.contains(&address) => true,
            _ => address >= 0x4000_0000,
        }
    }

    /// `None` for one that is not simulated. Only an STM32's can be reached by less than a word.
    pub fn register(&self, address: u32, bytes: u32) -> Option<Register> {
        let offset = address.wrapping_sub(self.chip.io_bank);
        match self.board.port {
            Port::Stm32 => self.stm32_register(offset, bytes),
            _ if bytes != 4 || !address.is_multiple_of(4) => None,
            Port::Rp2 => self.rp2_register(address, offset),
            Port::Esp32 => esp_register(ESP32, offset, 32),
            Port::Esp8266 => esp_register(ESP8266, offset, 16),
            Port::Unix => None,
        }
    }

    fn rp2_register(&self, address: u32, offset: u32) -> Option<Register> {
        let (stride, in_sio) = (self.chip.sio_stride, address.wrapping_sub(SIO_OUT));
        let levels = Register { field: Field::Level, form: Form::Plain, first_gpio: 0, count: RP2_GPIOS };
        if address == SIO_IN {
            Some(levels)
        } else if in_sio < 8 * stride && in_sio.is_multiple_of(stride) {
            let field = if in_sio / stride >= 4 { Field::Enable } else { Field::Latch };
            Some(Register { field, form: FORMS[(in_sio / stride % 4) as usize], ..levels })
        } else {
            let control =
                Register { field: Field::Control, first_gpio: (offset / 8) as u8, count: 1, ..levels };
            (offset < 8 * u32::from(RP2_GPIOS) && offset % 8 == 4).then_some(control)
        }
    }

    fn stm32_register(&self, offset: u32, bytes: u32) -> Option<Register> {
        let first_gpio =
            u8::try_from(offset / PORT_STRIDE * 16).ok().filter(|&first| first < self.board.gpio_count)?;
        let (field, form) = match (offset % PORT_STRIDE, bytes) {
            (0x00, _) => (Field::Mode, Form::Plain),
            (0x04, _) => (Field::OpenDrain, Form::Plain),
            (0x0c, _) => (Field::Pull, Form::Plain),
            (0x10, _) => (Field::Level, Form::Plain),
            (0x14, _) => (Field::Latch, Form::Plain),
            (0x18, 4) => (Field::Latch, Form::SetAndClear),
            (0x18, _) => (Field::Latch, Form::Set),
            (0x1a, ..4) => (Field::Latch, Form::Clear),
            _ => return None,
        };
        let whole = Register { field, form, first_gpio, count: 16 };
        Some(Register { count: (8 * bytes / whole.bits_per_pin()).min(16) as u8, ..whole })
    }

    pub fn read_register(&self, register: Register) -> u32 {
        if register.form == Form::Plain { self.register_bits(register) } else { 0 }
    }

    fn register_bits(&self, register: Register) -> u32 {
        let is_rp2 = self.board.port == Port::Rp2;
        let bits = |pin: &Pin| match register.field {
            Field::Level => pin.level().into(),
            Field::Latch => if is_rp2 { pin.latch } else { pin.written() }.into(),
            Field::Enable => pin.driving.into(),
            Field::OpenDrain => (pin.mode() == PinMode::OpenDrain).into(),
            Field::Pull => u32::from(pin.pull_up) | u32::from(pin.pull_down) << 1,
            Field::Control => pin.function as u32,
            Field::Mode => match pin.mode() {
                PinMode::Input | PinMode::Alternate(Function::Unconnected) => 0,
                PinMode::Output | PinMode::OpenDrain => 1,
                PinMode::Alternate(Function::Analog) => 3,
                PinMode::Alternate(_) => 2,
            },
        };
        let places = register
            .places()
            .filter_map(|(gpio, place)| Some(bits(self.pins.get(usize::from(gpio))?) << place));
        places.sum()
    }

    /// False if the word asks for what is not simulated, such as a pin's overrides.
    pub fn write_register(&mut self, host: &mut dyn Host, register: Register, word: u32) -> bool {
        let old = self.register_bits(register);
        let new = match register.form {
            Form::Plain => word,
            Form::Set => old | word,
            Form::Clear => old & !word,
            Form::Flip => old ^ word,
            Form::SetAndClear => old & !(word >> 16) | word,
        };
        let (is_rp2, mask) = (self.board.port == Port::Rp2, u32::MAX >> (32 - register.bits_per_pin()));
        let mut is_simulated = true;
        for (gpio, place) in register.places().filter(|(_, place)| (old ^ new) >> place & mask != 0) {
            self.edit_pin(host, gpio, |pin| {
                is_simulated &= write_field(pin, register.field, new >> place & mask, is_rp2)
            });
        }
        is_simulated
    }
}

fn esp_register(table: &[(u32, Field, u8)], offset: u32, count: u8) -> Option<Register> {
    table.iter().find_map(|&(start, field, first_gpio)| {
        let forms = &FORMS[..if field == Field::Level { 1 } else { 3 }];
        Some(Register {
            field,
            form: *forms.get((offset.checked_sub(start)? / 4) as usize)?,
            first_gpio,
            count,
        })
    })
}

/// Says whether that is simulated.
fn write_field(pin: &mut Pin, field: Field, bits: u32, is_rp2: bool) -> bool {
    let is_set = bits != 0;
    match (field, bits) {
        (Field::Level, _) => {}
        (Field::Latch, _) if is_rp2 => pin.latch = is_set,
        (Field::Latch, _) => pin.write(is_set),
        (Field::Enable, _) => {
            // An ESP's pins are GPIOs from the start.
            if !is_rp2 && pin.function == Function::Unconnected {
                pin.select(Function::Sio);
            }
            pin.driving = is_set;
        }
        (Field::Pull, _) => (pin.pull_up, pin.pull_down) = (bits == 1, bits == 2),
        (Field::Mode, 0) => pin.set_latched_mode(PinMode::Input, None),
        (Field::Mode, 1) => pin.set_latched_mode(PinMode::Output, None),
        (Field::Mode, 3) => pin.select(Function::Analog),
        (Field::OpenDrain, _) if pin.function == Function::Sio && pin.is_output() => {
            pin.set_latched_mode(if is_set { PinMode::OpenDrain } else { PinMode::Output }, None);
        }
        (Field::Mode | Field::OpenDrain, _) => return false,
        (Field::Control, _) => {
            let unconnected = (bits == Function::Unconnected as u32).then_some(Function::Unconnected);
            let Some(function) = pin.function(bits as i32).or(unconnected) else { return false };
            pin.select(function);
        }
    }
    true
}
