# Converts a picture to RGB565, and blends two frames.
import micropython
from micropython import const

_WIDTH = const(160)
_HEIGHT = const(128)


@micropython.viper
def convert(source: ptr8, frame: ptr16, count: int):
    at = 0
    for i in range(count):
        red = source[at]
        green = source[at + 1]
        blue = source[at + 2]
        frame[i] = (red & 0xF8) << 8 | (green & 0xFC) << 3 | blue >> 3
        at += 3


@micropython.viper
def blend(frame: ptr16, other: ptr16, alpha: int):
    rest = 32 - alpha
    for y in range(_HEIGHT):
        for x in range(_WIDTH):
            at = y * _WIDTH + x
            a = frame[at]
            b = other[at]
            red = ((a >> 11) * alpha + (b >> 11) * rest) >> 5
            green = ((a >> 5 & 63) * alpha + (b >> 5 & 63) * rest) >> 5
            blue = ((a & 31) * alpha + (b & 31) * rest) >> 5
            other[at] = red << 11 | green << 5 | blue


picture = bytearray((i * i >> 4) & 255 for i in range(_WIDTH * _HEIGHT * 3))
frame = bytearray(_WIDTH * _HEIGHT * 2)
shown = bytearray(len(frame))
for turn in range(2000):
    picture[turn] = turn & 255
    convert(picture, frame, _WIDTH * _HEIGHT)
    blend(frame, shown, turn & 31)
print(sum(shown))
