//! Pins and buses against the boards' pinouts, and where missing modules can be had.

use ferrule_boards::{BOARDS, Wiring, boards_with, find, is_cpython_only, mip_package};

fn pins_for(board: &str, class: &str, bus: i32, line: &str) -> Vec<u8> {
    let board = find(board).unwrap();
    let Wiring::ByPin { bus_of, .. } = board.peripheral(class).unwrap().wiring else { panic!() };
    board.pins.all.iter().filter(|&pin| bus_of(line, pin) == Some(bus)).collect()
}

#[test]
fn the_picos_buses_follow_its_pinout() {
    assert_eq!(pins_for("pico_w", "machine.I2C", 1, "sda"), [2, 6, 10, 14, 18, 22, 26]);
    assert_eq!(pins_for("pico", "machine.SPI", 0, "sck"), [2, 6, 18, 22]);
    assert_eq!(pins_for("pico", "machine.SPI", 1, "miso"), [8, 12, 24, 28]);
    assert_eq!(pins_for("pico", "machine.UART", 1, "tx"), [4, 8, 20, 24]);
    assert_eq!(pins_for("pico2", "machine.UART", 1, "tx"), [4, 6, 8, 10, 20, 22, 24, 26]);
}

#[test]
fn pins_are_found_by_number_and_name_and_described() {
    let named = |board, name| find(board).and_then(|it| Some(it.describe_pin(it.pin_named(name)?)));
    let numbered = |board, number| find(board).and_then(|it| Some(it.describe_pin(it.pin_numbered(number)?)));
    assert_eq!(
        named("pico", "GP26").unwrap(),
        "GPIO26: input, output, PWM, ADC, I2C1 SDA, SPI1 SCK, UART1 CTS."
    );
    assert_eq!(named("pico", "LED"), numbered("pico", 25));
    assert!(named("pico2_w", "LED").unwrap().starts_with("EXT_GPIO0 is on the wireless chip"));
    assert_eq!(named("pyboard", "X5").unwrap(), "A4: input, output, ADC, DAC.");
    assert_eq!(named("pyboard", "Y1"), named("pyboard", "C6"));
    assert_eq!(numbered("esp32", 35).unwrap(), "GPIO35: input only, ADC; no pull resistor.");
    for (board, number) in [("pico_w", 30), ("pico", -1), ("esp32", 24), ("esp8266", 7), ("pyboard", 0)] {
        assert_eq!(numbered(board, number), None, "{board}");
    }
    assert_eq!(named("pico_w", "GP25").or(named("esp32", "GPIO2")), None);
}

#[test]
fn only_pins_that_exist_have_names_and_abilities() {
    for board in BOARDS {
        let pins = board.pins;
        let sets = [
            pins.numbered,
            pins.header,
            pins.output,
            pins.pull,
            pins.irq,
            pins.pwm,
            pins.adc,
            pins.dac,
            pins.touch,
        ];
        let named = board.pin_names.iter().map(|&(_, pin)| pin);
        for pin in sets.iter().flat_map(|set| set.iter()).chain(named) {
            assert!(pins.all.contains(pin), "{}: {pin}", board.name);
        }
        assert_eq!(board.simulated_pins().iter().last().map_or(0, |last| last + 1), board.gpio_count);
    }
}

#[test]
fn ids_differ_by_chip() {
    let has = |board, class, id| find(board).unwrap().peripheral(class).unwrap().has_id(id);
    assert!(has("pico", "machine.Timer", -1) && !has("pico", "machine.Timer", 0));
    assert!(has("esp32", "machine.Timer", 3) && !has("esp32c3", "machine.Timer", 3));
    assert!(has("esp32c3", "machine.Timer", -2) && !has("pyboard", "machine.UART", 5));
}

#[test]
fn a_missing_module_is_traced() {
    assert!(boards_with("pyb").map(|board| board.name).eq(["pyboard"]));
    assert_eq!(mip_package("os.path"), Some("os-path"));
    assert_eq!(mip_package("aioble.central"), Some("aioble"));
    assert_eq!(mip_package("logging"), Some("logging"));
    assert_eq!(mip_package("collections.abc"), None);
    assert!(is_cpython_only("typing") && is_cpython_only("urllib.parse"));
    assert!(!is_cpython_only("urllib.urequest") && !is_cpython_only("datetime") && !is_cpython_only("mine"));
}
