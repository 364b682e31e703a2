//! One GPIO pin.

use ferrule_boards::{Board, Port};

/// The events of a pin's interrupt.
pub const LEVEL_LOW: u32 = 1;
pub const LEVEL_HIGH: u32 = 2;
pub const EDGE_FALLING: u32 = 4;
pub const EDGE_RISING: u32 = 8;

/// What controls a pin. The numbers are those of an RP2040's `FUNCSEL` field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Spi = 1,
    Uart,
    I2c,
    Pwm,
    /// The program itself.
    Sio,
    Pio0,
    Pio1,
    Gpck,
    Usb,
    Unconnected = 31,
    /// The ADC or the DAC, on chips that give them the pin.
    Analog,
    /// An alternate function of an STM32's that is not simulated.
    Other,
}

impl Function {
    /// As a pin's `repr` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spi => "SPI",
            Self::Uart => "UART",
            Self::I2c => "I2C",
            Self::Pwm => "PWM",
            Self::Sio => "SIO",
            Self::Pio0 => "PIO0",
            Self::Pio1 => "PIO1",
            Self::Gpck => "GPCK",
            Self::Usb => "USB",
            Self::Unconnected => "31",
            Self::Analog => "ANALOG",
            Self::Other => "ALT",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinMode {
    Input,
    Output,
    /// Drives low, or lets go.
    OpenDrain,
    Alternate(Function),
}

#[derive(Clone, Copy, Debug)]
pub struct Pin {
    gpio: u8,
    pub(crate) function: Function,
    /// The level to drive. It is kept while the pin is an input.
    pub(crate) latch: bool,
    pub(crate) driving: bool,
    open_drain: bool,
    /// What the peripheral that has the pin drives it to, if anything.
    signal: Option<bool>,
    /// The level of the net, if parts are wired to the pin.
    pub(crate) outside: Option<bool>,
    pub pull_up: bool,
    pub pull_down: bool,
    /// A resistor on the board pulls it high, whatever the chip's own do.
    has_resistor: bool,
    /// Which of its alternate functions an STM32's pin has, and whether that only drives low.
    pub alt: u8,
    pub is_alt_open_drain: bool,
    /// How strongly an ESP32 drives it, from 0 to 3.
    pub strength: u8,
    /// The DAC's twelve bits.
    pub(crate) analog: u16,
    /// The output that an ESP32 keeps while the pin is held.
    held: Option<Option<bool>>,
}

impl Pin {
    /// As it is when the firmware has started.
    pub(crate) fn new(board: &Board, gpio: u8) -> Self {
        let is_on_pyboard = |name: &str| {
            board.port == Port::Stm32
                && board.pin_names.iter().any(|&(known, pin)| pin == gpio && known.starts_with(name))
        };
        let (is_led, is_switch) = (is_on_pyboard("LED"), is_on_pyboard("SW"));
        let function = if is_led || is_switch { Function::Sio } else { Function::Unconnected };
        Self {
            gpio,
            function,
            latch: false,
            driving: is_led,
            open_drain: false,
            signal: None,
            outside: None,
            pull_up: is_switch,
            pull_down: board.port == Port::Rp2,
            has_resistor: board.pins.resistor.contains(gpio),
            alt: 0,
            is_alt_open_drain: false,
            strength: 2,
            analog: 0,
            held: None,
        }
    }

    /// What is wired to it stays, and so does a hold.
    pub(crate) fn reset(&mut self, board: &Board) {
        *self = Self { outside: self.outside, held: self.held, ..Self::new(board, self.gpio) };
    }

    pub fn gpio(self) -> u8 {
        self.gpio
    }

    /// The function of this number, if an RP2's pin has it.
    pub fn function(self, number: i32) -> Option<Function> {
        use Function::*;
        let clock = (20..=25).contains(&self.gpio).then_some(Gpck);
        [Spi, Uart, I2c, Pwm, Sio, Pio0, Pio1, Usb].into_iter().chain(clock).find(|&it| it as i32 == number)
    }

    pub fn mode(self) -> PinMode {
        match self.function {
            Function::Sio if self.open_drain => PinMode::OpenDrain,
            Function::Sio if self.driving => PinMode::Output,
            Function::Sio => PinMode::Input,
            function => PinMode::Alternate(function),
        }
    }

    /// PWM does not count, as its edges are worked out only when they are looked at.
    pub fn is_output(self) -> bool {
        matches!(self.mode(), PinMode::Output | PinMode::OpenDrain)
            || self.signal.is_some() && self.function != Function::Pwm
    }

    /// Without a `level`, an output keeps its last one and an open drain lets go.
    pub fn set_mode(&mut self, mode: PinMode, level: Option<bool>) {
        self.signal = self.signal.filter(|_| mode == self.mode());
        (self.function, self.open_drain) = (Function::Sio, mode == PinMode::OpenDrain);
        match mode {
            PinMode::Input => self.driving = false,
            PinMode::Output => (self.driving, self.latch) = (true, level.unwrap_or(self.latch)),
            PinMode::OpenDrain => (self.driving, self.latch) = (level == Some(false), false),
            PinMode::Alternate(function) => self.function = function,
        }
    }

    /// As [`Pin::set_mode`], on a chip whose pins have one level to drive in every mode, which is kept.
    pub fn set_latched_mode(&mut self, mode: PinMode, level: Option<bool>) {
        let level = level.unwrap_or(self.written());
        self.set_mode(mode, Some(level));
        self.write(level);
    }

    /// The level that was last written.
    pub fn written(self) -> bool {
        if self.open_drain { !self.driving } else { self.latch }
    }

    /// While it is held, nothing changes its output. Holding it again takes the changes in.
    pub fn hold(&mut self, holds: bool) {
        self.held = None;
        self.held = holds.then(|| self.output());
    }

    /// Gives the pin to a peripheral, or back to the program, and changes nothing else.
    pub fn select(&mut self, function: Function) {
        self.signal = self.signal.filter(|_| function == self.function);
        self.function = function;
    }

    /// A floating pin reads low.
    pub fn level(self) -> bool {
        self.output().or(self.outside).unwrap_or(self.is_pulled_up())
    }

    /// The level that the chip drives it to.
    pub(crate) fn output(self) -> Option<bool> {
        self.held.unwrap_or(if self.driving && self.function == Function::Sio {
            Some(self.latch)
        } else {
            self.signal
        })
    }

    /// The part of the supply's voltage that the DAC drives it to.
    pub(crate) fn analog_output(self) -> Option<f64> {
        (self.function == Function::Analog && self.signal.is_some())
            .then(|| f64::from(self.analog) / f64::from(0xfff))
    }

    pub(crate) fn is_pulled_up(self) -> bool {
        self.has_resistor || self.pull_up && !self.pull_down
    }

    /// A peripheral drives the pin, or with `None` lets go. It has no effect unless the pin is given to it.
    pub fn drive(&mut self, by: Function, level: Option<bool>) {
        if self.function == by {
            self.signal = level;
        }
    }

    pub fn write(&mut self, high: bool) {
        if self.open_drain { self.driving = !high } else { self.latch = high }
    }

    pub fn toggle(&mut self) {
        self.write(!self.written());
    }
}
