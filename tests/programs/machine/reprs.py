# board: pico
# How peripherals print, and the rates the clock dividers really give.
import machine
from machine import ADC, I2C, PWM, SPI, UART, Pin, SoftI2C, SoftSPI, Timer

print(machine.freq())
print(Pin.IN, Pin.OUT, Pin.OPEN_DRAIN, Pin.ALT, Pin.PULL_UP, Pin.PULL_DOWN, Pin.IRQ_FALLING, Pin.IRQ_RISING)
print(Pin(22))
print(Pin(2, Pin.OUT), Pin(3, Pin.IN), Pin(7, Pin.IN, Pin.PULL_UP), Pin(6, Pin.OPEN_DRAIN))
print(Pin("LED", Pin.OUT), Pin("GP2"), Pin(2) is Pin(2), Pin.board.LED is Pin(25))
print(I2C(0))
print(I2C(1, scl=Pin(15), sda=Pin(14), freq=100_000))
print(Pin(15))
print(SoftI2C(scl=Pin(21), sda=Pin(20), freq=100_000))
print(SPI(0))
print(SPI(1, 10_000_000, polarity=1, phase=1, sck=Pin(10), mosi=Pin(11), miso=Pin(12)))
print(SPI(1, 62_500_000))
print(SoftSPI(100_000, sck=Pin(10), mosi=Pin(11), miso=Pin(12)))
print(UART(0))
print(UART(1, 9600, bits=7, parity=0, stop=2, tx=Pin(8), rx=Pin(9), timeout=50))
print(ADC(26), ADC(Pin(28)), ADC(1), ADC(ADC.CORE_TEMP))
pwm = PWM(Pin(16), freq=1000, duty_u16=32768)
print(pwm)
print(Pin(16))
for hz in (8, 50, 440, 38_000, 1_000_000, 7_000_000):
    pwm.freq(hz)
    pwm.duty_u16(10000)
    print(hz, pwm.freq(), pwm.duty_u16(), pwm.duty_ns())
timer = Timer(mode=Timer.PERIODIC, freq=4, callback=lambda t: None)
print(timer)
timer.deinit()
