# board: pyboard
# `machine` and `stm`. Checked against the port's source, and not recorded from a board.
import machine
import stm
import time
from machine import ADC, I2C, PWM, RTC, SPI, UART, Pin, Timer


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


print(Pin("X1") is Pin.board.X1 is Pin.cpu.A0, Pin("X17").names(), Pin("LED_RED"), Pin("SW"))
show(lambda: Pin("X99"))
show(lambda: Pin(1))
show(lambda: Pin("X1", 9))
show(lambda: Pin("X1", Pin.ALT))
print(
    str(Pin("X3", Pin.ALT, alt=Pin.AF2_TIM5)), str(Pin("X3", Pin.ANALOG, Pin.PULL_UP)), Pin("X3", Pin.OPEN_DRAIN).mode()
)
Pin.dict({"Motor": Pin.cpu.C6})
print(Pin("Motor").name())

# A0 and C0 share an interrupt.
pin = Pin("X1", Pin.OUT)
print(pin.irq(lambda it: print("rose", it is pin), Pin.IRQ_RISING, hard=True))
stm.mem16[stm.GPIOA + stm.GPIO_ODR] ^= 1
show(lambda: Pin("X19").irq(print))
pin.irq(None)
stm.mem32[stm.GPIOA + stm.GPIO_BSRR] = 1 << 16 | 1 << 13
print(hex(stm.GPIOA), pin.value(), Pin("LED_RED").value(), stm.mem32[stm.GPIOA + stm.GPIO_MODER] & 15)

pwm = PWM("X1", freq=1000, duty_u16=16384)
print(pwm, pin, pwm.freq(), pwm.duty_ns())
show(lambda: PWM("X5"))
show(lambda: pwm.freq(80_000_000))
print(ADC("X19"), ADC(ADC.CORE_VREF).read_u16(), ADC(ADC.VREF).read_u16())
show(lambda: ADC("Y1"))

print(I2C("X"), I2C(2, freq=100_000), I2C(1).scan(), Pin("X9"))
show(lambda: I2C(1, scl="X9", sda="X10"))
show(lambda: I2C("Z"))
print(SPI("Y", 1_000_000), SPI(1).read(1), str(UART("YA")), UART(6, 9600, parity=1))
show(lambda: UART(5, 9600))
show(lambda: UART(1).init())
show(lambda: UART(1, 300))

print(Timer(freq=300), machine.disable_irq(), machine.disable_irq(), machine.enable_irq())
print(RTC().datetime()[:7], time.time())
machine.freq(50_000_000)
print(machine.freq())
