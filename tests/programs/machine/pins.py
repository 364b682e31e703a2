# board: pico
# Pins with nothing wired to them.
import machine
from machine import Pin


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


class Led(Pin):
    def blink(self):
        self.on()
        return self.value()


led = Pin("LED", Pin.OUT, value=1)
print(led, led(), led.toggle(), led.value(), led("yes"), led(), led.off(), led())
print(led is Pin(25) is Pin.board.GP25 is Pin.cpu.GPIO25 is Pin("GPIO25") is Pin(led))
print(Pin(22), Pin(7, Pin.IN, Pin.PULL_UP), Pin(7).value(), Pin(7, Pin.IN), Pin(8, pull=3))
line = Pin(6, Pin.OPEN_DRAIN, Pin.PULL_UP)
print(line, line(), line.low(), line(), line.toggle(), line())
button = Pin(3, Pin.IN, Pin.PULL_DOWN)
print(button.high(), button(), button.init(Pin.OUT), button(), button)
print(Pin(16, Pin.ALT, alt=Pin.ALT_PWM), Led(2, Pin.OUT).blink())
for id in (30, -1, 1.0, True, "D4", "GP23"):
    show(lambda: Pin(id))
show(lambda: Pin())
show(lambda: Pin(2, Pin.OUT, speed=1))
show(lambda: Pin(2, Pin.ALT, alt=Pin.ALT_GPCK))
show(lambda: led.duty)
print(machine.freq(), machine.freq(200_000_000), machine.freq(), len(machine.unique_id()), machine.idle())
show(lambda: machine.freq(123_456_000))
