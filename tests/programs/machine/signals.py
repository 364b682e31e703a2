# board: pico
import time
from machine import ADC, PWM, RTC, Pin, mem32, time_pulse_us


def pulse(pin, level):
    time_pulse_us(pin, 1 - level)
    return round(time_pulse_us(pin, level), -2)


servo = PWM(Pin(6), freq=50, duty_ns=1_500_000)
print(pulse(Pin(6), 1), pulse(Pin(6), 0), servo is PWM(22, duty_ns=1_500_000))
servo.init(invert=True)
print(pulse(Pin(6), 0), servo)

# The two channels of a slice share a frequency, and keep their duty when it changes.
other = PWM(7, duty_u16=16384)
other.freq(100)
print(servo.freq(), round(servo.duty_ns(), -3), other.duty_u16(), pulse(Pin(7), 1))

edges = []
Pin(7).irq(lambda _: edges.append(time.ticks_us()), Pin.IRQ_RISING)
time.sleep_ms(40)
other.deinit()
time.sleep_ms(40)
Pin(7).irq(None)
print([round(b - a, -2) for a, b in zip(edges, edges[1:])], time_pulse_us(Pin(7), 1, 100) < 0)

adc = ADC(26)
print(adc.read_u16(), Pin(26))
Pin(26, Pin.OUT).on()
print(adc.read_u16(), round(27 - (ADC(4).read_u16() * 3.3 / 65535 - 0.706) / 0.001721))

print(RTC().datetime())
RTC().datetime((2024, 2, 28, 0, 23, 59, 59, 0))
time.sleep(2)
print(RTC().datetime(), time.localtime())
try:
    RTC().datetime((2024, 1, 1))
except ValueError as error:
    print(error)

mem32[0x40014004 + 8 * 15] = 5
mem32[0xD0000024] = 1 << 15
for register in 0x14, 0x18, 0x1C:
    mem32[0xD0000000 + register] = 1 << 15
    print(Pin(15), Pin(15)(), mem32[0xD0000004] >> 15 & 1, mem32[0xD0000010] >> 15 & 1)
