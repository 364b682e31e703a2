//! Parts that only watch a pin.

use std::time::Duration;

pub(super) const COLORS: [(&str, [u8; 3]); 6] = [
    ("red", [255, 0, 0]),
    ("green", [0, 255, 0]),
    ("blue", [0, 0, 255]),
    ("yellow", [255, 255, 0]),
    ("orange", [255, 128, 0]),
    ("white", [255, 255, 255]),
];

pub(super) fn color_named(name: &str) -> Option<[u8; 3]> {
    COLORS.iter().find(|(known, _)| *known == name).map(|&(_, color)| color)
}

/// Turns to where its last pulse says, and stays there.
#[derive(Clone, Debug, Default)]
pub(super) struct Servo {
    rose_at: Option<Duration>,
    pub angle: Option<f64>,
}

impl Servo {
    pub fn sense(&mut self, high: bool, now: Duration) {
        if let Some(rose_at) = std::mem::replace(&mut self.rose_at, high.then_some(now)) {
            self.follow(now.saturating_sub(rose_at));
        }
    }

    /// 0.5 ms is 0 degrees, and 2.5 ms is 180. A pulse far outside that is no command.
    pub fn follow(&mut self, pulse: Duration) {
        if (250..=3000).contains(&pulse.as_micros()) {
            let degrees = (pulse.as_nanos() as f64 / 1000.0 - 500.0) * 180.0 / 2000.0;
            self.angle = Some((degrees.clamp(0.0, 180.0) * 10.0).round() / 10.0);
        }
    }
}

/// WS2812 pixels, which take 24 bits each: green, red and blue.
#[derive(Clone, Debug)]
pub(super) struct Strip {
    pub colors: Vec<[u8; 3]>,
    last_edge: Duration,
    /// How many bits the frame has had, and the last of them.
    count: usize,
    bits: u32,
}

impl Strip {
    /// A longer pulse is a 1.
    const LONGEST_ZERO: Duration = Duration::from_nanos(550);
    /// A pause that ends a frame.
    const RESET: Duration = Duration::from_micros(50);

    pub fn new(count: u16) -> Self {
        Self { colors: vec![[0; 3]; count.into()], last_edge: Duration::ZERO, count: 0, bits: 0 }
    }

    pub fn sense(&mut self, high: bool, now: Duration) {
        let lasted = now.saturating_sub(std::mem::replace(&mut self.last_edge, now));
        if lasted >= Self::RESET {
            self.count = 0;
        } else if !high {
            self.bits = self.bits << 1 | u32::from(lasted > Self::LONGEST_ZERO);
            self.count += 1;
            if self.count.is_multiple_of(24)
                && let Some(color) = self.colors.get_mut(self.count / 24 - 1)
            {
                let [_, green, red, blue] = self.bits.to_be_bytes();
                *color = [red, green, blue];
            }
        }
    }
}
