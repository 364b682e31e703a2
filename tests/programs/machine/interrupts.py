# board: pico
import _thread
import machine
import time
from machine import Pin, Timer

# A hard handler has run when the write that caused it returns.
pin = Pin(2, Pin.OUT)
flags = [0]


def note(source):
    flags[0] = source.irq().flags()


irq = pin.irq(note, hard=True)
pin.on()
print(flags, irq is pin.irq(), irq.trigger())
pin.off()
print(flags)
irq.trigger(Pin.IRQ_FALLING)
flags[0] = 0
pin.on()
print(flags)

# Edges wait while interrupts are off, and count once.
irq.trigger(Pin.IRQ_FALLING | Pin.IRQ_RISING)
outer = machine.disable_irq()
inner = machine.disable_irq()
pin.off(), pin.on(), pin.off()
machine.enable_irq(inner)
print(outer, inner, flags)
machine.enable_irq(outer)
print(flags)

# A hard handler that raises is turned off.
pin.irq(lambda _: [], hard=True)
pin.on()
pin.off()
print(pin.irq().trigger())

# A pull makes an edge too.
Pin(3, Pin.IN).irq(print, Pin.IRQ_RISING)
Pin(3, Pin.IN, Pin.PULL_UP)
time.sleep_ms(1)
Pin(3).irq(None)

count = 0


def tick(_):
    global count
    count += 1


def busy(millis):
    start = time.ticks_us()
    while time.ticks_diff(time.ticks_us(), start) < millis * 1000:
        pass


def beside_a_thread(millis):
    _thread.start_new_thread(time.sleep_ms, (millis // 2,))
    time.sleep_ms(millis)


for hard in False, True:
    for wait in time.sleep_ms, busy, beside_a_thread:
        count = 0
        timer = Timer(freq=100, callback=tick, hard=hard)
        wait(55)
        timer.deinit()
        time.sleep_ms(20)
        print(count, end=" ")
print()

# An interrupt ends a light sleep.
start = time.ticks_ms()
timer.init(mode=Timer.ONE_SHOT, period=30, callback=tick)
machine.lightsleep(500)
print(time.ticks_diff(time.ticks_ms(), start) // 10, timer)

timers = []
try:
    while True:
        timers.append(Timer(period=1000))
except OSError as error:
    print(len(timers), error)
for timer in timers:
    timer.deinit()
