//! The GPIO registers, for programs that reach them by address.

use crate::{Function, Host, Machine, Pin};

const GPIO_IN: u32 = 0xd000_0004;
/// `GPIO_OUT` and then `GPIO_OE`, each followed by its set, clear and flip forms.
const GPIO_OUT: u32 = 0xd000_0010;
const GPIOS: u8 = 30;

#[derive(Clone, Copy, Debug)]
pub enum Register {
    Levels,
    /// One bit for each pin: whether it drives, or else the level that it would.
    Output {
        is_enable: bool,
        form: u32,
    },
    Control(u8),
}

impl Machine {
    /// `None` for one that is not simulated.
    pub fn register(&self, address: u32) -> Option<Register> {
        let (stride, in_sio) = (self.chip.sio_stride, address.wrapping_sub(GPIO_OUT));
        let in_bank = address.wrapping_sub(self.chip.io_bank);
        if address == GPIO_IN {
            Some(Register::Levels)
        } else if in_sio < 8 * stride && in_sio.is_multiple_of(stride) {
            Some(Register::Output { is_enable: in_sio / stride >= 4, form: in_sio / stride % 4 })
        } else {
            (in_bank < 8 * u32::from(GPIOS) && in_bank % 8 == 4)
                .then_some(Register::Control((in_bank / 8) as u8))
        }
    }

    pub fn read_register(&self, register: Register) -> u32 {
        let bits = |bit: fn(&Pin) -> bool| {
            self.pins.iter().take(GPIOS.into()).rfold(0, |word, pin| word << 1 | u32::from(bit(pin)))
        };
        match register {
            Register::Levels => bits(|pin| pin.level()),
            Register::Output { is_enable: true, form: 0 } => bits(|pin| pin.driving),
            Register::Output { is_enable: false, form: 0 } => bits(|pin| pin.latch),
            Register::Output { .. } => 0,
            Register::Control(gpio) => self.pins[usize::from(gpio)].function as u32,
        }
    }

    /// False if the word asks for what is not simulated, such as a pin's overrides.
    pub fn write_register(&mut self, host: &mut dyn Host, register: Register, word: u32) -> bool {
        match register {
            Register::Levels => {}
            Register::Output { is_enable, form } => {
                let old = self.read_register(Register::Output { is_enable, form: 0 });
                let new = [word, old | word, old & !word, old ^ word][form as usize];
                for gpio in (0..GPIOS).filter(|gpio| (old ^ new) >> gpio & 1 != 0) {
                    self.edit_pin(host, gpio, |pin| {
                        *if is_enable { &mut pin.driving } else { &mut pin.latch } ^= true
                    });
                }
            }
            Register::Control(gpio) => {
                let unconnected = (word == Function::Unconnected as u32).then_some(Function::Unconnected);
                let Some(function) = self.pins[usize::from(gpio)].function(word as i32).or(unconnected)
                else {
                    return false;
                };
                self.edit_pin(host, gpio, |pin| pin.select(function));
            }
        }
        true
    }
}
