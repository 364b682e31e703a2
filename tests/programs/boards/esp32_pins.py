# board: esp32
# Pins, PWM and analog. Checked against the port's source, and not recorded from a board.
import time
from machine import ADC, DAC, PWM, Pin, Signal, mem32, time_pulse_us


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


print(Pin.IN, Pin.OUT, Pin.OPEN_DRAIN, Pin.PULL_UP, Pin.PULL_DOWN, Pin.IRQ_RISING, Pin.IRQ_FALLING)
for id in (24, 40, "LED", 1.0):
    show(lambda id=id: Pin(id))
show(lambda: Pin(34, Pin.OUT))
print(Pin(34, Pin.IN, Pin.PULL_UP).value(), Pin(0, Pin.IN).value())

# What is not given stays, and a level is kept for when the pin drives.
pin = Pin(4, Pin.IN, Pin.PULL_UP)
print(str(Pin(4, Pin.IN)), pin.value(), Pin(4, Pin.IN, None), pin.value())
print(Pin(4, value=1).value(), Pin(4, Pin.OUT, drive=Pin.DRIVE_0), pin.value())
print(Pin(5, Pin.OPEN_DRAIN, Pin.PULL_UP).value(), Pin(5, Pin.OPEN_DRAIN, value=1).value())
pin.init(hold=True)
pin.off()
print(pin.value(), Pin(4, hold=False).value(), Signal(2, Pin.OUT, invert=True).value())

pin.irq(lambda it: print("fell", it.value()), Pin.IRQ_FALLING)
pin.on()
pin.off()
time.sleep_ms(1)
show(lambda: pin.irq(print, hard=True))
show(lambda: Pin(5).irq(None, Pin.WAKE_LOW, 4))
pin.irq(None)

GPIO = 0x3FF44000
mem32[GPIO + 0x24] = mem32[GPIO + 0x08] = 1 << 18
mem32[GPIO + 0x30] = mem32[GPIO + 0x14] = 1 << 1
print(Pin(18).value(), Pin(33).value(), mem32[GPIO + 0x3C] >> 18 & 1, mem32[GPIO + 0x40])
show(lambda: mem32[GPIO + 0x100])

pwm = PWM(Pin(19))
print(pwm, pwm.duty(), pwm.duty_ns())
pwm.init(freq=50, duty=77)
print(pwm, pwm.duty_u16(), time_pulse_us(Pin(19), 1) > 0, round(time_pulse_us(Pin(19), 1), -1))
pwm.duty(1023)
print(pwm.duty_u16(), Pin(19).value())
show(lambda: pwm.duty(1024))
show(lambda: pwm.duty_ns(20_000_001))
show(lambda: pwm.freq(0))
pwm.deinit()
print(pwm, Pin(19).value())
show(pwm.freq)
show(lambda: PWM(34))
show(lambda: [PWM(id, 100 + id) for id in (12, 13, 14, 15, 16, 17, 19, 21, 22)])

adc, dac = ADC(25), DAC(Pin(25))
dac.write(51)
print(adc, dac, adc.read(), adc.read_u16(), adc.read_uv())
adc.atten(ADC.ATTN_0DB)
adc.width(ADC.WIDTH_9BIT)
print(adc.read(), adc.read_uv())
show(lambda: dac.write(256))
show(lambda: ADC(Pin(5)))
show(lambda: adc.width(13))
adc.deinit()
show(adc.read)
