//! The `main.py` of a new project.

use ferrule_boards::Board;

/// Where the commonest ESP boards have an LED. Their firmware gives it no name.
const USUAL_LED_GPIO: u8 = 2;

/// A program that blinks the board's LED, or prints in its place.
pub fn program(board: &Board) -> String {
    let (setup, on, off) = if board.hosted {
        (String::new(), r#"print("on")"#, r#"print("off")"#)
    } else {
        let led = match board.pin_names.iter().find(|(name, _)| name.starts_with("LED")) {
            Some((name, _)) => format!(r#"Pin("{name}", Pin.OUT)"#),
            None => format!("Pin({USUAL_LED_GPIO}, Pin.OUT)  # Use the pin that your LED is on."),
        };
        (format!("from machine import Pin\n\nled = {led}\n\n"), "led.on()", "led.off()")
    };
    format!(
        "import time\n\n{setup}while True:\n    {on}\n    time.sleep(0.5)\n    {off}\n    time.sleep(0.5)\n"
    )
}
