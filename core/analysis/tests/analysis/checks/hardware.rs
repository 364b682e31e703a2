//! Pins, buses and PIO programs.

use super::check;

#[test]
fn a_pin_must_exist() {
    check(
        "
        #- wiring.py
        LED = 30
        #- main.py
        import machine as m, wiring
        from machine import Pin as P
        class Pins:
            BASE = const(28)
        P(wiring.LED)  # error: its pins are 0 to 29
        m.Pin(Pins.BASE + 2, P.OUT)  # error: no pin 30
        P('led')  # error: did you mean `\"LED\"`?
        [P(n) for n in (2, 40)]  # warning: comes to 40
        for n in [1, 2]: P(n)
        P(-1)  # error: no pin -1
        def maybe(number): return P(number), P('GP28'), P(P.board.LED)
        try:
            P(40)
        except ValueError:
            pass
        ",
    );
    check(
        "#- board: pyboard\nimport pyb\npyb.Pin(13)  # error: go by name\npyb.Pin('X13')  # error: no pin\npyb.Pin('A0')",
    );
    check(
        "#- board: esp32\nfrom machine import Pin\nPin(24)  # error: no pin 24\nPin(6, Pin.OUT)  # warning: flash",
    );
    check("#- board: esp32c3\nfrom machine import Pin\nPin(25)  # error: no pin 25");
    check(
        "#- board: pico_w\nfrom machine import Pin\nPin(25, Pin.OUT)  # warning: the LED is\nPin(29, Pin.IN)",
    );
}

#[test]
fn a_pin_must_be_able_to_do_it() {
    check(
        "
        #- board.py
        from machine import Pin
        knob = Pin(15)
        #- main.py
        from machine import ADC, Pin
        from board import knob
        ADC(knob)  # error: GPIO15 cannot be read by the ADC
        ADC(22)  # error: these can: 26 to 29
        ADC(Pin.board.GP2)  # error: GPIO2 cannot
        ADC(0), ADC(4), ADC(ADC.CORE_TEMP), ADC(Pin(28, Pin.IN))
        class Probe:
            def __init__(self, other=Pin(3)):
                self.pin = Pin('GP4')
                self.other = other
            def start(self):
                ADC(self.other)
                return ADC(self.pin)  # error: GPIO4 cannot
        pin = Pin(1)
        pin = Pin(26)
        ADC(pin)
        ",
    );
    check(
        "
        #- board: esp32
        from machine import DAC, I2C, PWM, UART, ADC, Pin, TouchPad
        from neopixel import NeoPixel
        Pin(36, mode=Pin.OPEN_DRAIN)  # error: cannot be an output
        Pin(34, Pin.IN, Pin.PULL_UP)  # warning: no pull resistor
        Pin(39).init(Pin.OUT)  # error: cannot be an output
        PWM(Pin(35))  # error: cannot do PWM
        DAC(Pin(27))  # error: these can: 25, 26
        TouchPad(Pin(5))  # error: sense touch
        ADC(Pin(5))  # error: ADC
        NeoPixel(Pin(34), 8)  # error: cannot be an output
        I2C(0, scl=Pin(22), sda=Pin(35))  # error: cannot be an output
        UART(1, tx=17, rx=34), UART(2, tx=-1)
        ",
    );
    check(
        "#- board: esp8266\nfrom machine import *\nPin(16).irq(print)  # error: interrupt\nPWM(Pin(16))  # error: PWM\nADC(0)",
    );
    check(
        "#- board: pyboard\nimport pyb\npyb.ADC('Y1')  # error: ADC\npyb.ADC(pyb.Pin.board.X1), pyb.DAC(1), pyb.ADC(3)",
    );
}

#[test]
fn a_bus_must_exist_and_own_its_pins() {
    check(
        "
        import rp2
        from machine import I2C, SPI, UART, Pin, SoftSPI, Timer
        I2C(2)  # error: it has 0, 1
        Timer(0)  # error: leave the id out
        rp2.StateMachine(8)  # error: it has 0 to 7
        sda, scl = Pin(0), Pin(3)
        I2C(id=0, sda=Pin(1))  # error: cannot be `sda` of I2C 0
        I2C(0, sda=sda, scl=scl)  # error: belongs to I2C 1
        SPI(1, sck=Pin(10), mosi=Pin(11), miso=Pin(16))  # error: belongs to SPI 0
        gps = UART(1)
        gps.init(9600, tx=Pin(0))  # error: belongs to UART 0
        I2C(1, sda=2, scl=3), SoftSPI(sck=Pin(0), mosi=Pin(1), miso=Pin(2)), Timer(-1)
        ",
    );
    check("#- board: pico2\nimport rp2\nrp2.StateMachine(8)");
    check(
        "#- board: pyboard\nimport pyb, machine\npyb.LED(5)  # error: 1 to 4\nmachine.I2C('Z')  # error: no I2C\nmachine.I2C('X')",
    );
}

#[test]
fn pio_operands_and_labels() {
    check(
        "
        from rp2 import asm_pio, PIO
        _MANY = const(40)
        @asm_pio(set_init=PIO.OUT_LOW)
        def program(x_dec=3):
            'Does nothing of use.'
            label('top')
            label('top')  # error: there already
            set(x, _MANY)  # warning: from 0 to 31
            set(osr, 1)  # warning: cannot take `osr`
            set(x, y)  # warning: needs a number
            out(pins, 0)  # error: from 1 to 32
            in_(pindirs, 1)  # warning: cannot take `pindirs`
            mov(x, invert(pindirs))  # warning: cannot take `pindirs`
            wait(1, pins, 0)  # warning: only `gpio`, `pin`, `irq`
            set(pins)  # error: takes 2 operands, not 1
            jmp('tpo')  # error: did you mean `\"top\"`?
            jmp(x, 'top')  # warning: cannot take `x`
            nop()[32]  # error: at most 31
            nop().side(1)  # error: needs `sideset_init`
            set(y, x_dec)
            wait(0, irq, rel(1))
            irq(block, rel(0))
            irq(clear, 8)  # warning: flags are 0 to 7
            jmp(pin, 'end')[31]
            label('end')
        ",
    );
}

#[test]
fn a_side_set_takes_bits_from_the_delay() {
    let program = |pins: &str, body: &str| {
        format!("import rp2\nLOW = rp2.PIO.OUT_LOW\n@rp2.asm_pio(sideset_init={pins})\ndef f():\n{body}")
    };
    check(&program("LOW", " nop().side(1)[15]\n nop().side(0).delay(16)  # error: at most 15"));
    check(&program("LOW", " nop().side(1)[7]\n nop()[8]  # error: at most 7"));
    check(&program("(LOW,) * 2", " nop().side(3)[7]\n nop()[8].side(0)  # error: at most 7"));
    check(&program("[LOW, LOW]", " nop().side(4)  # warning: from 0 to 3"));
}

#[test]
fn a_pio_program_has_32_instructions_at_most() {
    let program = |count, mark| {
        format!(
            "import rp2\n@rp2.asm_pio()\ndef f():{mark}\n label('a')\n nop()\n for _ in range({count}):\n  nop()\n  nop()"
        )
    };
    check(&program(15, ""));
    check(&program(16, "  # error: has 33 instructions"));
}
