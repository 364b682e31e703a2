import micropython
import time

seen = []


def outer(name):
    micropython.schedule(seen.append, "inner")
    for _ in range(3):
        pass
    seen.append(name)


micropython.schedule(outer, "outer")
while len(seen) < 2:
    pass
print(seen)


def flood(_):
    try:
        for n in range(100):
            micropython.schedule(seen.append, n)
    except RuntimeError as error:
        print(error)


seen.clear()
micropython.schedule(flood, None)
time.sleep_ms(20)
while len(seen) < 4:
    pass
print(seen)
