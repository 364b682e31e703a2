# board: pico
# The calendar starts in 2021, and ticks wrap at 2**30.
import time


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


print(time.localtime(), time.time())
start = time.ticks_us()
time.sleep(1100)
print(time.localtime(), time.ticks_ms() // 1000, time.ticks_us() // 1000000, time.time_ns() // 10**9)
print(time.ticks_diff(time.ticks_us(), start) // 1000000)
print(time.ticks_add(0, -1), time.ticks_diff(5, 2**30 - 5), time.ticks_diff(2**29, 0))
show(lambda: time.ticks_add(0, -(2**29)))
show(lambda: time.gmtime(-1))
show(lambda: time.gmtime(1.5))
