# board: esp8266
# Its hardware. Checked against the port's source, and not recorded from a board.
import esp
import machine
import time
from machine import ADC, I2C, PWM, RTC, SPI, UART, WDT, Pin, SoftI2C, Timer, mem32


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


esp.osdebug(None)
print(Pin(2, Pin.IN), Pin(2).value(), machine.freq(), len(machine.unique_id()), machine.reset_cause())
show(lambda: Pin(6))
show(lambda: Pin(4, value=1))
show(lambda: Pin(16, Pin.IN, Pin.PULL_UP))
show(lambda: Pin(16).irq(print))
show(lambda: Pin(4).irq(print, hard=True))
mem32[0x60000310] = mem32[0x60000304] = 1 << 5
print(Pin(5).value(), bin(mem32[0x60000318]))

# All pins have one frequency.
first, second = PWM(Pin(12)), PWM(Pin(13), 5000, 2000)
print(first, second, second.duty_u16(), second.duty_ns())
first.duty_u16(32768)
print(first.duty(), PWM(14, duty_u16=32768).duty())
show(lambda: PWM(Pin(16)))

print(ADC(0), ADC(0).read(), ADC(1).read())
show(lambda: ADC(2))
show(lambda: ADC(Pin(0)))
print(I2C is SoftI2C, I2C(Pin(5), Pin(4)), SPI(1, baudrate=7_000_000))
show(lambda: SPI(1, baudrate=50_000_000))
show(lambda: SPI(1, sck=14))
print(UART(1, 9600))
show(UART(1).read)
UART(0).write("to the console\n")
show(lambda: UART(0, tx=15))
show(lambda: Timer(-1, period=5))
Timer(7).init(period=5, mode=Timer.ONE_SHOT, callback=lambda _: print("due"))
time.sleep_ms(6)
show(lambda: WDT(timeout=1000))
RTC().alarm(RTC.ALARM0, 5000)
time.sleep(1)
print(RTC().alarm_left())
show(lambda: RTC().memory(bytes(493)))
