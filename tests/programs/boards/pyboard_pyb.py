# board: pyboard
# `pyb`. Checked against the port's source, and not recorded from a board.
import array
import pyb
from machine import time_pulse_us
from pyb import ADC, DAC, I2C, LED, SPI, ExtInt, Pin, Servo, Switch, Timer


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


def pulse(name):
    time_pulse_us(Pin(name), 1)
    return round(time_pulse_us(Pin(name), 1), -1)


LED(1).toggle()
LED(2).intensity(9)
LED(4).intensity(51)
print(LED(1), Pin("LED_RED").value(), LED(2).intensity(), LED(4).intensity(), pulse("LED_BLUE"))
show(lambda: LED(5))

# A callback is hard unless it is asked not to be.
start, calls = pyb.millis(), [0]


def count(timer):
    calls[0] += 1


timer = Timer(4, freq=100, callback=count)
pyb.delay(55)
print(timer, calls, pyb.elapsed_millis(start), timer.counter() * 10 // timer.period())

# Beats that pass while interrupts are off count as one.
state = pyb.disable_irq()
pyb.udelay(40_000)
pyb.enable_irq(state)
print(calls)
timer.callback(lambda _: [1, 2])
pyb.delay(30)
timer.init(freq=100, hard=False, callback=lambda it: print([it.deinit()]))
pyb.delay(30)
print(timer)
show(lambda: Timer(15))
show(lambda: timer.init())

timer = Timer(2, freq=1000)
channel = timer.channel(3, Timer.PWM, pin=Pin("X3"), pulse_width_percent=25)
print(channel, channel is timer.channel(3), channel.pulse_width(), channel.pulse_width_us(), pulse("X3"))
timer.channel(3, Timer.PWM_INVERTED, pin=Pin("X3"), pulse_width_us=100)
timer.channel(4, Timer.OC_TOGGLE, pin=Pin("X4"))
print(pulse("X3"), pulse("X4"))
Timer(1, freq=1000).channel(1, Timer.PWM, pin=Pin("Y6"), pulse_width_percent=30)
print(pulse("Y6"))
show(lambda: timer.channel(1, Timer.PWM, pin=Pin("Y1")))
show(lambda: timer.channel(1, Timer.IC))

servo = Servo(1)
servo.angle(45, 200)
pyb.delay(90)
halfway = servo.angle()
pyb.delay(200)
print(servo, halfway, servo.angle(), pulse("X1"))

line = ExtInt("Y2", ExtInt.IRQ_FALLING, Pin.PULL_UP, lambda line: print("line", line))
Pin("Y2", Pin.IN, Pin.PULL_DOWN)
show(lambda: ExtInt("X10", ExtInt.IRQ_RISING, Pin.PULL_NONE, print))
Switch().callback(lambda: print("pressed"))
Pin("SW", Pin.IN, Pin.PULL_DOWN)
print(line, Switch()())

adc, samples = ADC("X5"), array.array("H", [0, 0])
DAC(1, bits=12).write(1000)
print(adc, adc.read(), adc.read_timed(samples, 100), samples, round(pyb.ADCAll(12).read_core_temp()))
print(str(I2C(1)), I2C(1, I2C.CONTROLLER, baudrate=100_000), I2C(1).is_ready(8))
show(lambda: I2C(2).scan())
show(lambda: I2C(1).mem_read(1, 8, 0))
print(SPI(1, SPI.CONTROLLER, prescaler=8), SPI(1).send_recv(b"ab"))
pyb.country("GB")
print(pyb.Accel().filtered_xyz(), pyb.country())
show(pyb.USB_VCP)
line.disable()
Switch().callback(None)
