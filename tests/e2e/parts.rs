//! Parts in `ferrule.toml`, driven by programs as they would be on a board.

use serde_json::{Value, json};

use crate::support::Project;

const IMPORTS: &str = "from machine import *\nimport time, rp2\n";

struct Run {
    project: Project,
    printed: String,
    views: Value,
}

/// `parts` are inline tables. The run ends after five simulated seconds at the latest.
#[track_caller]
fn run(parts: &str, source: &str) -> Run {
    let (config, source) = (format!("parts = [{parts}]"), [IMPORTS, source].concat());
    let project = Project::new(&[("ferrule.toml", &config), ("main.py", &source)]);
    let outcome = project.ferrule(&["run", "main.py", "--for", "5s", "--snapshot", "out"]);
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    let views = serde_json::from_slice(&std::fs::read(project.path("out/parts.json")).unwrap()).unwrap();
    Run { project, printed: outcome.stdout, views }
}

#[test]
fn a_scripted_button_interrupts_and_lights_an_led() {
    let run = run(
        "{ kind = 'button', pin = 14, script = [{ at_ms = 350, pressed = false }, { at_ms = 200, pressed = true }] },
         { kind = 'led', pin = 15, color = 'green' }, { kind = 'led', pin = 16, active_low = true },
         { kind = 'led', pin = 17, active_low = true }",
        "def changed(pin):\n print(time.ticks_ms(), pin.value())\n Pin(15, Pin.OUT).on()\n\
         Pin(14, Pin.IN, Pin.PULL_UP).irq(changed)\nPWM(16, freq=1000, duty_u16=16384)",
    );
    assert_eq!(run.printed, "200 0\n350 1\n");
    assert_eq!((&run.views[1]["level"], &run.views[1]["colors"]), (&json!(1.0), &json!([[0, 255, 0]])));
    assert!((run.views[2]["level"].as_f64().unwrap() - 0.75).abs() < 0.001);
    assert_eq!((&run.views[3]["id"], &run.views[3]["level"]), (&json!("led-3"), &json!(0.0)));
}

#[test]
fn a_potentiometer_keeps_its_script_through_a_reset() {
    let run = run(
        "{ kind = 'potentiometer', pin = 27, value = 0.25, script = [{ at_ms = 50, value = 1 }] }",
        "print(ADC(27).read_u16(), ADC(26).read_u16())\nif reset_cause() == PWRON_RESET: reset()",
    );
    assert_eq!(run.printed, "16388 0\n65535 0\n");
}

#[test]
fn wires_carry_levels_and_waves() {
    let run = run(
        "{ kind = 'wire', pin = 2, to = 3 }, { kind = 'wire', pin = 4, to = 3 }",
        "far = Pin(4, Pin.IN)\nfor level in 1, 0:\n Pin(2, Pin.OUT, value=level)\n print(far())\n\
         rises = []\nfar.irq(rises.append, Pin.IRQ_RISING)\nPWM(2, freq=100, duty_u16=9000)\n\
         time.sleep_ms(95)\nfar.irq(None)\nprint(len(rises))",
    );
    assert_eq!(run.printed, "1\n0\n10\n");
}

#[test]
fn a_uart_hears_another_over_a_wire() {
    let run = run(
        "{ kind = 'wire', pin = 0, to = 5 }",
        "a, b = UART(0, 9600, parity=1), UART(1, 9600, parity=1, timeout=50)\n\
         a.write(b'one\\n\\0\\xff')\nprint(b.any(), b.readline(), b.read(), b.read())\n\
         data = bytes(range(250))\na.write(data)\nprint(b.read(250) == data)\n\
         b.irq(lambda uart: print(uart.irq().flags(), uart.read(uart.any())), UART.IRQ_RXIDLE | UART.IRQ_BREAK)\n\
         a.write('idle')\ntime.sleep_ms(20)\na.sendbreak()",
    );
    assert_eq!(run.printed, "0 b'one\\n' b'\\x00\\xff' None\nTrue\n64 b'idle'\n512 b''\n");
}

#[test]
fn a_uart_hears_a_state_machine() {
    let run = run(
        "{ kind = 'wire', pin = 9, to = 1 }",
        "@rp2.asm_pio(out_init=rp2.PIO.OUT_HIGH, out_shiftdir=1, autopull=True, pull_thresh=10)\n\
         def send():\n out(pins, 1)[3]\n\
         sm = rp2.StateMachine(0, send, freq=4 * 19200, out_base=Pin(9))\nsm.active(1)\n\
         uart = UART(0, 19200)\nfor byte in b'state machine': sm.put(byte << 1 | 512)\n\
         time.sleep_ms(50)\nprint(uart.read())",
    );
    assert_eq!(run.printed, "b'state machine'\n");
}

#[test]
fn a_display_is_saved_as_a_picture() {
    for bus in ["I2C(0)", "SoftI2C(5, 4)"] {
        let source = format!(
            "bus = {bus}\nprint(bus.scan())\n\
             bus.writeto(60, b'\\0\\xa1\\xc8\\xa8\\x1f\\x20\\0\\x21\\x0a\\x0b\\x22\\1\\2')\n\
             bus.writeto(60, b'\\x80\\xaf\\xc0\\1')\nbus.writevto(60, (b'\\x40', b'\\2\\x80'))"
        );
        let run = run("{ kind = 'ssd1306', id = 'oled', scl = 5, sda = 4, height = 32 }", &source);
        assert_eq!(run.printed, "[60]\n");
        let file = std::io::Cursor::new(std::fs::read(run.project.path("out/oled.png")).unwrap());
        let mut greys = [0; 128 * 32];
        let frame = png::Decoder::new(file).read_info().unwrap().next_frame(&mut greys).unwrap();
        assert_eq!((frame.width, frame.height), (128, 32));
        let lit =
            (0..greys.len()).filter(|&place| greys[place] == 255).map(|place| (place % 128, place / 128));
        assert_eq!(Vec::from_iter(lit), [(10, 8), (11, 9), (10, 23)]);
    }
}

#[test]
fn registers_are_read_written_and_scripted() {
    let run = run(
        "{ kind = 'i2c-device', scl = 5, sda = 4, address = 0x68, registers = [[0x75, 1, 2]], \
           script = [{ at_ms = 500, registers = [[0x76, 3]] }] }",
        "bus = I2C(0)\nprint(bus.readfrom_mem(0x68, 0x75, 2), I2C(1).scan())\ntime.sleep(1)\n\
         bus.writeto_mem(0x68, 0xff, b'ab')\nprint(bus.readfrom_mem(0x68, 0x76, 1))\n\
         try: bus.readfrom(0x69, 1)\nexcept OSError as error: print(error.errno)",
    );
    assert_eq!(run.printed, "b'\\x01\\x02' []\nb'\\x03'\n5\n");
    assert_eq!(run.views[0]["values"], json!({"0x00": 98.0, "0x75": 1.0, "0x76": 3.0, "0xff": 97.0}));
}

#[test]
fn a_strip_shows_its_last_frame() {
    let run = run(
        "{ kind = 'neopixel', pin = 6, count = 2 }",
        "import neopixel\nstrip = neopixel.NeoPixel(Pin(6), 3)\nstrip.fill((9, 8, 7))\nstrip.write()\n\
         strip[1] = (255, 0, 129)\nstrip.write()",
    );
    assert_eq!(run.views[0]["colors"], json!([[9, 8, 7], [255, 0, 129]]));
}

#[test]
fn servos_follow_pwm_and_single_pulses() {
    let run = run(
        "{ kind = 'servo', pin = 2 }, { kind = 'servo', pin = 4 }, { kind = 'servo', pin = 6 }",
        "PWM(2, freq=50, duty_ns=1_000_000)\npin = Pin(4, Pin.OUT)\npin.on()\ntime.sleep_us(2000)\npin.off()",
    );
    assert_eq!((&run.views[0]["angle"], &run.views[2]["angle"]), (&json!(45.0), &Value::Null));
    assert!((run.views[1]["angle"].as_f64().unwrap() - 135.0).abs() < 2.0, "{}", run.views);
}

#[test]
fn a_character_display_takes_half_bytes() {
    let run = run(
        "{ kind = 'hd44780', scl = 5, sda = 4, columns = 8 }",
        "bus = I2C(0)\ndef half(bits): bus.writeto(0x27, bytes([bits | 12, bits | 8]))\n\
         def send(data, mode):\n for byte in data:\n  half(byte & 240 | mode)\n  half(byte << 4 & 240 | mode)\n\
         bus.writeto(0x27, b'\\0')\nfor bits in 48, 48, 48, 32: half(bits)\n\
         send(b'\\x28\\x0c\\1\\6', 0)\nsend(b'Hello', 1)\nsend(b'\\xc2', 0)\nsend(b'21\\xdfC', 1)",
    );
    assert_eq!(run.views[0]["text"], json!(["Hello   ", "  21°C  "]));
}

#[test]
fn a_dht22_answers_and_a_bare_pin_does_not() {
    let run = run(
        "{ kind = 'dht22', pin = 3, humidity = 61.5, script = [{ at_ms = 1000, temperature = -12.3 }] }",
        "import dht\nsensor = dht.DHT22(Pin(3))\nfor _ in 1, 2:\n sensor.measure()\n \
         print('%.1f %.1f' % (sensor.temperature(), sensor.humidity()))\n time.sleep(2)\n\
         try: dht.DHT22(Pin(4)).measure()\nexcept OSError as error: print(error.errno)",
    );
    assert_eq!(run.printed, "21.0 61.5\n-12.3 61.5\n110\n");
}

#[test]
fn thermometers_share_a_wire_and_take_time_to_convert() {
    let run = run(
        "{ kind = 'ds18b20', pin = 3, temperature = 25.0625 }, { kind = 'ds18b20', pin = 3, temperature = -10.125 },
         { kind = 'ds18b20', pin = 3, temperature = 1.4375 }",
        "import onewire, ds18x20\nbus = ds18x20.DS18X20(onewire.OneWire(Pin(3)))\nroms = sorted(bus.scan())\n\
         bus.write_scratch(roms[2], b'\\0\\0\\x3f')\nbus.convert_temp()\nprint(bus.read_temp(roms[0]))\n\
         time.sleep_ms(750)\nprint([bus.read_temp(rom) for rom in roms], onewire.OneWire(Pin(4)).scan())",
    );
    assert_eq!(run.printed, "85.0\n[25.0625, -10.125, 1.25] []\n");
}

#[test]
fn another_board_says_which_parts_it_leaves_out() {
    for own_board in ["", "board = 'pico'\n"] {
        let config =
            format!("{own_board}parts = [{{ kind = 'led', pin = 4 }}, {{ kind = 'led', pin = 25 }}]");
        let project = Project::new(&[("ferrule.toml", &config), ("main.py", ""), ("init.lua", "")]);
        let note = "The part `led-2` is left out: esp8266 lacks its pin.\n";
        for (board, stderr) in [("pico", ""), ("unix", ""), ("esp8266", note)] {
            for file in ["main.py", "init.lua"] {
                let outcome = project.ferrule(&["run", file, "--board", board]);
                assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), stderr), "{file} on {board}");
            }
        }
    }
}

#[test]
fn faults_are_pointed_at() {
    for (part, place, message) in [
        ("kind = 'lamp'", "2:8", "unknown variant `lamp`, expected one of `led`"),
        ("kind = 'led'", "2:8", "`led` needs `pin`"),
        ("kind = 'led'\npin = 34", "3:7", "pico has no GPIO 34"),
        ("kind = 'led'\npin = 'X1'", "3:7", "pico has no pin \"X1\""),
        ("kind = 'led'\npin = 1.5", "3:7", "expected a GPIO's number"),
        ("kind = 'led'\npin = 1\ncount = 3", "4:9", "`led` has no `count`"),
        ("kind = 'led'\npin = 1\nid = '../x'", "4:6", "an `id` is"),
        ("kind = 'potentiometer'\npin = 1", "3:7", "is not an analog input"),
        ("kind = 'dht22'\npin = 1\nhumidity = nan", "4:12", "must be from 0 to 100"),
        ("kind = 'button'\npin = 1\nscript = [{ at_ms = -1, pressed = true }]", "4:21", "`at_ms` must be"),
        ("kind = 'button'\npin = 1\nscript = [{ at_ms = 1, value = 1 }]", "4:32", "`button` has no `value`"),
        ("kind = 'ssd1306'\nscl = 5\nsda = 4\naddress = 0x78", "5:11", "has 7 bits"),
    ] {
        let project = Project::new(&[("ferrule.toml", &format!("[[parts]]\n{part}\n")), ("main.py", "")]);
        let stderr = project.ferrule(&["run", "main.py"]).stderr;
        assert!(stderr.contains(&format!("ferrule.toml:{place}")) && stderr.contains(message), "{stderr}");
    }
}
