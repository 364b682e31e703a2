//! Pins, PWM, analog levels, serial ports and parts.

use ferrule_machine::Input;
use serde_json::{Value, json};

use crate::{Setup, on};

fn button(pin: Value) -> Value {
    let steps = [(100, true), (150, false), (160, true), (300, false)];
    json!([{"kind": "button", "pin": pin, "script": steps.map(|(at, pressed)| json!({"at_ms": at, "pressed": pressed}))}])
}

fn typing(board: &str, pieces: &[&str]) -> Setup {
    let pieces = pieces.iter().map(|piece| Input::Bytes(piece.as_bytes().into()));
    on(board).with(|it| it.host.input = pieces.chain([Input::End]).collect())
}

#[test]
fn the_esp8266_numbers_its_pins_as_the_board_does() {
    let ran = on("esp8266").prints("for pin = 0, 12 do gpio.write(pin, 1) gpio.write(pin, 0) end", "");
    let fallen = Vec::from_iter(ran.pins.iter().filter(|change| !change.high).map(|change| change.gpio));
    assert_eq!(fallen, [16, 5, 4, 0, 2, 14, 12, 13, 15, 3, 1, 9, 10]);
    on("esp8266").prints(
        "gpio.mode(1, gpio.INPUT, gpio.PULLUP) gpio.mode(2, gpio.INPUT) print(gpio.read(1), gpio.read(2))
         fails(gpio.read, 13) fails(gpio.write, 1, 2) fails(gpio.write, 1, true) fails(gpio.mode, 0, gpio.INT)
         fails(gpio.trig, 1, 'up') fails(gpio.trig, 1, 'rising', print)",
        "1 0|gpio 13 does not exist|bad argument #2 to '?' (wrong level type)|\
         bad argument #2 to '?' (number expected, got boolean)|bad argument #1 to '?' (Invalid pin)|\
         bad argument #3 to '?' (invalid callback type)|bad argument #2 to '?' (invalid option 'rising')",
    );
}

#[test]
fn an_esp32s_pins_need_their_direction() {
    let ran = on("esp32").prints(
        "gpio.write(5, 1) gpio.config({ gpio = { 2, 4 }, dir = gpio.OUT }, { gpio = 13, dir = gpio.IN_OUT })
         gpio.write(2, 1) gpio.write(13, 1) print(gpio.read(2), gpio.read(13), gpio.read(5))
         fails(gpio.config, { gpio = 34, dir = gpio.OUT }) fails(gpio.config, { dir = gpio.IN }) fails(gpio.read, 24)",
        "0 1 0|invalid argument|missing/bad 'gpio' field|invalid argument",
    );
    assert_eq!((ran.edges(2), ran.edges(5)), (vec![(0, true)], vec![]));
}

#[test]
fn a_button_triggers_callbacks() {
    let listen = |kind| {
        format!(
            "gpio.mode(5, gpio.INT, gpio.PULLUP)
             gpio.trig(5, '{kind}', function(level, when, count) print(level, math.floor(when / 1000), count) end)"
        )
    };
    let board = || on("esp8266").parts(button(json!("D5")));
    board().prints(&listen("both"), "0 100 1|1 150 1|0 160 1|1 300 1");
    board().prints(&listen("up"), "1 150 1|1 300 1");
    board().prints(&(listen("both") + "tmr.delay(200000)"), "0 100 3|1 300 1");
    board().prints(&(listen("both") + "gpio.mode(5, gpio.INPUT)"), "");
    board().prints(
        "gpio.mode(5, gpio.INT, gpio.PULLUP)
         gpio.trig(5, 'low', function(level) print(level) gpio.trig(5, level == 0 and 'high' or 'low') end)",
        "0|1|0|1",
    );
    on("esp32").parts(button(json!(4))).prints(
        "gpio.config({ gpio = 4, dir = gpio.IN, pull = gpio.PULL_UP }) gpio.trig(4, gpio.INTR_DOWN, print)",
        "4 0|4 0",
    );
}

#[test]
fn serout_toggles_at_once_or_in_the_background() {
    let expected = [(0, true), (2, false), (5, true), (7, false)];
    let ran = on("esp8266")
        .prints("gpio.serout(1, 1, { 2000, 3000 }, 2) print(math.floor(tmr.now() / 1000))", "10");
    assert_eq!(ran.edges(5), expected);
    let ran =
        on("esp8266").prints("gpio.serout(1, 1, { 2000, 3000 }, 2, function() print(2) end) print(1)", "1|2");
    assert_eq!(ran.edges(5), expected);
}

#[test]
fn pwm_dims_an_led_and_turns_a_servo() {
    let parts = json!([{"kind": "led", "pin": "D1"}, {"kind": "servo", "pin": "D2"}]);
    let ran = on("esp8266").parts(parts.clone()).prints(
        "print(pwm.setup(1, 5000, 512), pwm.getduty(1), pwm.setup(2, 50, 77), pwm.getclock(1), pwm.getclock(3))
         pwm.start(1) pwm.start(2) fails(pwm.setup, 0, 50, 1) fails(pwm.setduty, 1, 1024) fails(pwm.start, 3)
         for pin = 3, 6 do pwm.setup(pin, 50, 0) end fails(pwm.setup, 7, 50, 0)",
        "1000 512 50 50 0|no pwm for D0|wrong arg range|Unable to start PWM output|too many pwms.",
    );
    assert!(
        (ran.parts[0].level.unwrap() - 0.5).abs() < 0.01 && (ran.parts[1].angle.unwrap() - 90.0).abs() < 1.0
    );
    let ran = on("esp8266")
        .parts(parts)
        .prints("pwm.setup(1, 100, 512) pwm.start(1) pwm.stop(1) print(pwm.getduty(1))", "512");
    assert_eq!(ran.parts[0].level, Some(0.0));
}

#[test]
fn ledc_sets_and_fades_a_duty() {
    let ran = on("esp32").parts(json!([{"kind": "led", "pin": 19}])).prints(
        "local settings = { gpio = 19, bits = ledc.TIMER_10_BIT, mode = ledc.HIGH_SPEED, timer = ledc.TIMER_0,
             channel = ledc.CHANNEL_0, frequency = 1000, duty = 1000 }
         local led = ledc.newChannel(settings) led:setfreq(2000) print(led:getfreq(), led:getduty())
         led:fadewithtime(0, 500, ledc.FADE_WAIT_DONE) print(led:getduty(), math.floor(node.uptime() / 1000))
         led:fadewithtime(256, 1000)
         tmr.create():alarm(505, tmr.ALARM_SINGLE, function() print(led:getduty()) end)
         settings.frequency = 100000 fails(ledc.newChannel, settings)",
        "2000 1000|0 500|timer configuration failed code -1|128",
    );
    assert!((ran.parts[0].level.unwrap() - 0.25).abs() < 0.01);
}

#[test]
fn the_adc_reads_a_potentiometer_and_the_dac() {
    let knob = |pin| json!({"kind": "potentiometer", "pin": pin, "value": 0.25});
    on("esp8266").parts(json!([knob(json!("A0"))])).prints(
        "print(adc.read(0), adc.readvdd33()) if adc.force_init_mode(adc.INIT_VDD33) then node.restart() end",
        "256 65535|65535 3300",
    );
    on("esp32").parts(json!([knob(json!(34)), {"kind": "wire", "pin": 25, "to": 32}])).prints(
        "adc.setup(adc.ADC1, 6, adc.ATTEN_11db) print(adc.read(adc.ADC1, 6)) adc.setwidth(adc.ADC1, 10)
         adc.setup(1, 4, adc.ATTEN_11db) dac.enable(dac.CHANNEL_1) dac.write(dac.CHANNEL_1, 51)
         print(adc.read(1, 6), adc.read(1, 4)) fails(adc.read, 1, 8)",
        "1024|256 204|channel 8 does not exist in ADC1",
    );
}

#[test]
fn typed_input_comes_in_the_pieces_that_were_asked_for() {
    let show = "local function show(data) print(#data, (data:gsub('%c', '.'))) end";
    for board in crate::BOARDS {
        typing(board, &["on\no", "ff\nrest"])
            .prints(&format!("{show} uart.on('data', '\\n', show, 0)"), "3 on.|4 off.");
        typing(board, &["abcde"]).prints(
            &format!(
                "{show} uart.on('data', 2, function(data) show(data) uart.on('data', 0, show, 0) end, 0)"
            ),
            "2 ab|1 c|1 d|1 e",
        );
        typing(board, &["ab"]).prints(
            "uart.on('data', 1, function(data) uart.write(0, data, 33, '\\n') uart.on('data') end, 0)",
            "a!",
        );
    }
    let ran = typing("esp8266", &["one\r\ntwo\n"]).run("uart.on('data', print)");
    assert_eq!(
        (&*ran.printed, ran.errors.matches("prompt, which is not simulated").count()),
        ("one\ntwo\n", 1)
    );
    on("esp8266").prints(
        "uart.setup(0, 1234, 7, uart.PARITY_ODD, 2) print(uart.getconfig(0)) fails(uart.write, 2)",
        "9600 7 2 2|uart 2 does not exist",
    );
}

#[test]
fn an_esp32s_uart_hears_itself_through_a_wire() {
    on("esp32").parts(json!([{"kind": "wire", "pin": 17, "to": 16}])).prints(
        "uart.setup(2, 9600, 8, uart.PARITY_NONE, uart.STOPBITS_1, { tx = 17, rx = 16 }) uart.start(2)
         uart.on(2, 'data', ';', print) uart.write(2, 'one;two;')",
        "one;|two;",
    );
}

#[test]
fn sensors_and_strips_answer() {
    let parts = json!([
        {"kind": "i2c-device", "scl": 5, "sda": 4, "address": 0x68, "registers": [[0x75, 65, 66]]},
        {"kind": "dht22", "pin": 14, "temperature": -3.5, "humidity": 40},
        {"kind": "neopixel", "pin": 2, "count": 2},
    ]);
    let transfer = "i2c.start(0) print(i2c.address(0, 0x69, i2c.TRANSMITTER))
        i2c.start(0) print(i2c.address(0, 0x68, i2c.TRANSMITTER), i2c.write(0, { 0x75 }))
        i2c.start(0) i2c.address(0, 0x68, i2c.RECEIVER) print(i2c.read(0, 2)) i2c.stop(0)";
    let programs = [
        (
            "esp8266",
            "i2c.setup(0, 2, 1, i2c.SLOW) print(dht.read(5)) print((dht.read(6))) ws2812.init() ws2812.write(colors)",
        ),
        (
            "esp32",
            "i2c.setup(0, 4, 5, i2c.SLOW) print(dht.read2x(14)) print(dht.read2x(12)) ws2812.write({ pin = 2, data = colors })",
        ),
    ];
    for (board, program) in programs {
        let program = format!("local colors = string.char(1, 2, 3, 4, 5, 6) {program} {transfer}");
        let ran = on(board).parts(parts.clone()).prints(&program, "0 -3.5 40 -500 0|-2|false|true 1|AB");
        assert_eq!(ran.parts[2].colors, [[2, 1, 3], [5, 4, 6]]);
    }
}

#[test]
fn a_buffer_of_pixels_is_edited_and_shown() {
    let edit = "local strip = ws2812.newBuffer(3, 3)
        local function show() print(encoder.toHex(strip:dump())) end
        strip:fill(2, 4, 6) strip:set(1, 200, 0, 0) strip:set(3, { 0, 0, 8 }) show()
        strip:shift(1, ws2812.SHIFT_CIRCULAR) show() strip:shift(-1, ws2812.SHIFT_LOGICAL, 2) show()
        strip:fade(2) strip:fade(100, ws2812.FADE_IN) print(strip:size(), strip:get(2)) fails(strip.get, strip, 4)";
    for (board, write) in [
        ("esp8266", "ws2812.init() ws2812.write(strip)"),
        ("esp32", "ws2812.write({ pin = 2, data = strip })"),
    ] {
        let ran = on(board).parts(json!([{"kind": "neopixel", "pin": 2, "count": 3}])).prints(
            &format!("{edit} {write}"),
            "c80000020406000008|000008c80000020406|000008020406000000|3 100 200 255|\
             bad argument #2 to '?' (index out of range)",
        );
        assert_eq!(ran.parts[0].colors, [[0, 0, 255], [200, 100, 255], [0; 3]]);
    }
}
