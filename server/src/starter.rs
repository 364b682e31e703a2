//! The `main.py` or `init.lua` of a new project.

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

/// A program that blinks the same LED, if the board has NodeMCU's firmware.
pub fn lua_program(board: &Board) -> Option<String> {
    let (pin, setup) = match board.lua().name {
        // This firmware numbers the pins as its development board does.
        "esp8266" => ("4 -- D4, which is GPIO 2.".into(), "gpio.mode(led, gpio.OUTPUT)"),
        "esp32" => (format!("{USUAL_LED_GPIO} --"), "gpio.config({ gpio = led, dir = gpio.OUT })"),
        _ => return None,
    };
    Some(format!(
        "local led = {pin} Use the pin that your LED is on.\nlocal level = 0\n\n{setup}\n\n\
         tmr.create():alarm(500, tmr.ALARM_AUTO, function()\n  level = 1 - level\n  gpio.write(led, level)\nend)\n"
    ))
}
