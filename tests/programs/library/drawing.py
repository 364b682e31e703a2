import array
import binascii
import framebuf
import random

random.seed(3)
WIDTH, HEIGHT = 21, 13


def numbers(count, low=-8, high=28):
    return [low + random.getrandbits(16) % (high - low) for _ in range(count)]


def flag():
    return random.getrandbits(1)


sprite = (bytes(numbers(12, 0, 256)), 6, 5, framebuf.GS2_HMSB)
palette = framebuf.FrameBuffer(array.array("H", (0, 9, 300, 2)), 4, 1, framebuf.RGB565)
STROKES = (
    lambda color: screen.pixel(*numbers(2), color),
    lambda color: screen.hline(*numbers(3), color),
    lambda color: screen.vline(*numbers(3), color),
    lambda color: screen.line(*numbers(4), color),
    lambda color: screen.rect(*numbers(4), color, flag()),
    lambda color: screen.fill_rect(*numbers(4), color),
    lambda color: screen.ellipse(*numbers(2), *numbers(2, 0, 15), color, flag(), random.getrandbits(4)),
    lambda color: screen.poly(*numbers(2, -4, 4), array.array("h", numbers(numbers(1, 0, 12)[0])), color, flag()),
    lambda color: screen.text("Fe\xe9~", *numbers(2), color),
    lambda color: screen.blit(sprite, *numbers(2), color & 3, palette if flag() else None),
    lambda color: screen.scroll(*numbers(2, -14, 14)),
)
for format in range(7):
    pixels = bytearray(2 * 24 * HEIGHT)
    screen = framebuf.FrameBuffer(pixels, WIDTH, HEIGHT, format, 23)
    screen.fill(format % 2)
    for stroke in STROKES:
        checksum = 0
        for _ in range(12):
            stroke(random.getrandbits(16) * flag())
            checksum = binascii.crc32(pixels, checksum)
        print("%08x" % checksum, end=" ")
    print([screen.pixel(x, 5) for x in (-1, 0, 7, 20, 21)])

glyphs = bytearray(8 * 98)
framebuf.FrameBuffer1(glyphs, len(glyphs), 8).text(bytes(range(31, 129)), 0, 0)
print("%08x" % binascii.crc32(glyphs))


class Display(framebuf.FrameBuffer):
    def __init__(self):
        super().__init__(bytearray(3), 3, 8, framebuf.MONO_VLSB)


display = Display()
framebuf.FrameBuffer(display, 3, 1, framebuf.GS8).pixel(1, 0, 77)
screen.blit(display, 0, 0)
print(bytes(display), screen.pixel(1, 0))

for format in range(8):
    for size in range(100):
        try:
            framebuf.FrameBuffer(bytearray(size), 3, 9, format, 5)
            print(format, "needs", size)
            break
        except ValueError as error:
            if error.args:
                print(repr(error))
                break
for args in ((b"ro", 1, 1, 0), (glyphs, 0, 1, 0), (glyphs, 2, 1, 0, 1), (glyphs, 1, 65536, 0)):
    try:
        framebuf.FrameBuffer(*args)
    except Exception as error:
        print(repr(error))
