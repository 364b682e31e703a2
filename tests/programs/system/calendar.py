# Dates in UTC, and short sleeps.
import time


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


for seconds in (0, -1, 951782400, 1709251199.9, 2147483647):
    print(time.gmtime(seconds))
for date in ((2024, 2, 29, 12, 0, 0), (2023, 14, 0, 25, -1, 61), (2001, -3, 400, 0, 0, 0)):
    print(time.localtime(time.mktime(date + (0, 0))))
show(lambda: time.mktime((2024, 1, 1)))
show(lambda: time.mktime(5))
show(lambda: time.sleep("1"))
show(lambda: time.sleep(-1))
start = time.ticks_us()
print(time.sleep(0.002), time.sleep_ms(2), time.sleep_us(1000), time.sleep_ms(-1))
print(time.ticks_diff(time.ticks_us(), start) >= 3000, abs(time.time() - time.time_ns() / 1e9) < 60)
