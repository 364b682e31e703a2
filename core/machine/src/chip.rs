//! What differs between processors, their clocks, and the rates that their buses' dividers can make.

use ferrule_boards::{Board, Port};

use crate::Machine;

pub const USB_HZ: u32 = 48_000_000;
const CRYSTAL_KHZ: u32 = 12_000;
pub(crate) const MEGA: u32 = 1_000_000;
/// The clock of an ESP's peripherals.
pub(crate) const APB_HZ: u32 = 80 * MEGA;

#[derive(Debug)]
pub struct Chip {
    pub(crate) start_hz: u32,
    /// What the processor can run at, in MHz and ascending, unless it has a PLL that is free to set.
    pub speeds: &'static [u32],
    pub max_watchdog_ms: u32,
    /// How many timers can run at once.
    pub(crate) alarms: u8,
    /// Whether a periodic timer that is served late makes up for each beat that it missed.
    pub(crate) makes_up_alarms: bool,
    /// The year in which its calendar starts, if that goes on through a reset.
    pub(crate) calendar_start: Option<i64>,
    /// The address of the pins' registers. An RP2's levels are apart from these, in its SIO.
    pub(crate) io_bank: u32,
    /// The bytes from one of the SIO's GPIO registers to the next.
    pub(crate) sio_stride: u32,
    /// Of an ESP32: the most bits of a duty, and how many pins and how many frequencies PWM can have at once.
    pub(crate) pwm_bits: u32,
    pub(crate) pwm_channels: usize,
    pub(crate) pwm_timers: usize,
    /// The first ESP32 has a slow clock for PWM, and clocks its UARTs from the bus rather than the crystal.
    pub(crate) has_reference_tick: bool,
}

const RP2040: Chip = Chip {
    start_hz: 125 * MEGA,
    speeds: &[],
    max_watchdog_ms: 8388,
    // The size of the Pico SDK's alarm pool.
    alarms: 16,
    makes_up_alarms: true,
    calendar_start: None,
    io_bank: 0x4001_4000,
    sio_stride: 4,
    pwm_bits: 0,
    pwm_channels: 0,
    pwm_timers: 0,
    has_reference_tick: false,
};
const RP2350: Chip =
    Chip { start_hz: 150 * MEGA, max_watchdog_ms: 16777, io_bank: 0x4002_8000, sio_stride: 8, ..RP2040 };
const ESP32: Chip = Chip {
    start_hz: 160 * MEGA,
    speeds: &[20, 40, 80, 160, 240],
    max_watchdog_ms: u32::MAX,
    alarms: u8::MAX,
    makes_up_alarms: false,
    calendar_start: Some(2000),
    io_bank: 0x3ff4_4000,
    pwm_bits: 16,
    pwm_channels: 16,
    pwm_timers: 8,
    has_reference_tick: true,
    ..RP2040
};
const ESP32S3: Chip = Chip {
    io_bank: 0x6000_4000,
    pwm_bits: 13,
    pwm_channels: 8,
    pwm_timers: 4,
    has_reference_tick: false,
    ..ESP32
};
const ESP32C3: Chip = Chip { speeds: &[20, 40, 80, 160], pwm_channels: 6, ..ESP32S3 };
const ESP8266: Chip = Chip { start_hz: 80 * MEGA, speeds: &[80, 160], io_bank: 0x6000_0300, ..ESP32 };
const STM32F405: Chip = Chip {
    start_hz: 168 * MEGA,
    speeds: &[8, 16, 24, 30, 32, 36, 40, 42, 48, 54, 56, 60, 64, 72, 84, 96, 108, 120, 144, 168],
    max_watchdog_ms: 32768,
    alarms: u8::MAX,
    makes_up_alarms: false,
    calendar_start: Some(2015),
    io_bank: 0x4002_0000,
    ..RP2040
};

impl Chip {
    pub(crate) fn of(board: &Board) -> &'static Self {
        let variants = [("rp2350", &RP2350), ("esp32s3", &ESP32S3), ("esp32c3", &ESP32C3)];
        let variant = variants.into_iter().find(|(feature, _)| board.has_any(feature));
        variant.map_or(board.pick([&RP2040, &ESP32, &ESP8266, &STM32F405]), |(_, chip)| chip)
    }
}

impl Machine {
    /// The processor's, in hertz. Instructions take the same simulated time whatever it is.
    pub fn frequency(&self) -> u32 {
        self.processor_hz
    }

    /// False if the chip cannot make it. An STM32 takes the next that is no faster.
    pub fn set_frequency(&mut self, hertz: u32) -> bool {
        let mut speeds = self.chip.speeds.iter().map(|speed| speed * MEGA);
        let made = match self.board.port {
            Port::Rp2 | Port::Unix => pll_makes(hertz / 1000).then_some(hertz / 1000 * 1000),
            Port::Esp32 | Port::Esp8266 => speeds.find(|speed| speed / MEGA == hertz / MEGA),
            Port::Stm32 => speeds.rfind(|&speed| speed <= hertz),
        };
        if let Some(made) = made {
            (self.processor_hz, self.peripheral_hz) = (made, USB_HZ);
            self.tune_pio();
        }
        made.is_some()
    }

    /// An STM32's HCLK, PCLK1 and PCLK2.
    pub fn bus_frequencies(&self) -> [u32; 3] {
        self.bus_hz
    }

    /// Each is the one before it, or HCLK, divided by a power of two.
    pub fn set_bus_frequencies(&mut self, [main, first, second]: [u32; 3]) {
        let divided = |source: u32, wanted: u32, most| {
            source / (source / wanted.max(1)).clamp(1, most).next_power_of_two()
        };
        let main = divided(self.processor_hz, main, 512);
        self.bus_hz = [main, divided(main, first, 16), divided(main, second, 16)];
    }

    /// What an STM32's timer counts.
    pub fn timer_frequency(&self, timer: u8) -> u32 {
        let [main, first, second] = self.bus_hz;
        main.min(2 * if matches!(timer, 1 | 8..=11) { second } else { first })
    }

    /// What I2C's divider makes of a rate.
    pub fn i2c_rate(&self, wanted: u32) -> u32 {
        let rate = match self.board.port {
            Port::Esp32 | Port::Esp8266 => Some(wanted),
            Port::Stm32 => {
                let (source, steps) = (self.bus_hz[1], if wanted <= 100_000 { 2 } else { 25 });
                Some(source / steps / source.div_ceil(wanted.max(1).saturating_mul(steps)))
            }
            Port::Rp2 | Port::Unix => {
                let divider = (self.processor_hz + wanted / 2).checked_div(wanted);
                divider.and_then(|divider| self.processor_hz.checked_div(divider))
            }
        };
        rate.unwrap_or(0)
    }

    /// What the dividers of an SPI bus make of a rate. `None` if the firmware refuses it.
    pub fn spi_rate(&self, id: u8, wanted: u32) -> Option<u32> {
        match self.board.port {
            Port::Rp2 | Port::Unix => {
                let (source, wanted) = (u64::from(self.peripheral_hz), u64::from(wanted));
                let first = (2..=254).step_by(2).find(|first| source < first * 256 * wanted).unwrap_or(254);
                let second = (1..=256).find(|second| source / (first * second) <= wanted).unwrap_or(256);
                Some((source / (first * second)) as u32)
            }
            Port::Esp32 => {
                let divider = (APB_HZ / wanted.max(1)).max(1);
                [APB_HZ / (divider + 1), APB_HZ / divider]
                    .into_iter()
                    .min_by_key(|rate| rate.abs_diff(wanted))
            }
            Port::Esp8266 if wanted == APB_HZ => Some(wanted),
            Port::Esp8266 => (APB_HZ / 2).checked_div((APB_HZ / 2).checked_div(wanted)?),
            Port::Stm32 => {
                let source = self.spi_source(id);
                Some(source / source.div_ceil(wanted.max(1)).clamp(2, 256).next_power_of_two())
            }
        }
    }

    /// What an STM32's SPI bus divides.
    pub fn spi_source(&self, id: u8) -> u32 {
        self.bus_hz[if id == 1 { 2 } else { 1 }]
    }

    /// What a UART's divider makes of a rate, where the firmware tells.
    pub fn uart_rate(&self, id: u8, wanted: u32) -> u32 {
        let wanted = u64::from(wanted.max(1));
        let rate = match self.board.port {
            // Both divide by sixteenths.
            Port::Esp32 => {
                let source = 16 * u64::from(if self.chip.has_reference_tick { APB_HZ } else { APB_HZ / 2 });
                source / (source / wanted).max(1)
            }
            Port::Stm32 => {
                let source = u64::from(self.bus_hz[if matches!(id, 1 | 6) { 2 } else { 1 }]);
                source / ((source + wanted / 2) / wanted).clamp(16, 0xffff)
            }
            _ => wanted,
        };
        rate as u32
    }
}

/// An RP2's makes a multiple of the crystal's, within a range, divided twice.
fn pll_makes(khz: u32) -> bool {
    let mut oscillators = (1..=7).flat_map(|first| (1..=first).map(move |second| khz * first * second));
    oscillators.any(|khz| khz % CRYSTAL_KHZ == 0 && (750_000..=1_600_000).contains(&khz))
}
