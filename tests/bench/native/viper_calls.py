# Draws lines through a small function for each pixel, and recurses.
import micropython


@micropython.viper
def plot(frame: ptr8, x: int, y: int):
    frame[(y >> 3) * 128 + x] ^= 1 << (y & 7)


@micropython.viper
def line(frame, y0: int, y1: int):
    for x in range(128):
        plot(frame, x, y0 + ((y1 - y0) * x >> 7))


@micropython.viper
def fibonacci(n: int) -> int:
    if n < 2:
        return n
    return int(fibonacci(n - 1)) + int(fibonacci(n - 2))


frame = bytearray(1024)
for turn in range(60000):
    line(frame, turn % 61, turn * 7 % 64)
print(sum(frame), fibonacci(32))
