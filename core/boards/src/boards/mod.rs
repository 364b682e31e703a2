//! One file for each board. A board may start from another, and state only what differs.

mod esp32;
mod esp32c3;
mod esp32s3;
mod esp8266;
mod pico;
mod pico2;
mod pico2_w;
mod pico_w;
mod pyboard;
mod unix;

pub use pico::PICO;
pub use unix::UNIX;

/// Every board, the default first.
pub static BOARDS: &[&crate::Board] = &[
    &PICO,
    &pico_w::PICO_W,
    &pico2::PICO2,
    &pico2_w::PICO2_W,
    &esp32::ESP32,
    &esp32s3::ESP32S3,
    &esp32c3::ESP32C3,
    &esp8266::ESP8266,
    &pyboard::PYBOARD,
    &UNIX,
];
