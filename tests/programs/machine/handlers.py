# board: pico
# Soft and hard interrupt handlers, and the scheduler queue.
import micropython
import time
from machine import Timer

outcome = [None]
x = 1.5


def handler(timer):
    try:
        x * x
        outcome[0] = "float allocated"
    except MemoryError:
        outcome[0] = "MemoryError"


def failing(timer):
    raise ValueError("in handler")


def allocating(timer):
    [timer]


def flood(_):
    queued = 0
    try:
        while True:
            micropython.schedule(order.append, queued)
            queued += 1
    except RuntimeError as e:
        print("queued", queued, "then", repr(e))


def fire(callback, **options):
    timer = Timer(mode=Timer.ONE_SHOT, period=2, callback=callback, **options)
    time.sleep_ms(20)
    timer.deinit()


fire(handler)
print("default:", outcome[0])
fire(handler, hard=True)
print("hard:", outcome[0])
fire(failing)
print("still running")
fire(allocating, hard=True)
print("still running")
micropython.alloc_emergency_exception_buf(100)
fire(allocating, hard=True)
order = []
micropython.schedule(flood, None)
for _ in range(20):
    time.sleep_ms(1)
print(order)
