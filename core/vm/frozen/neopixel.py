"""Strips of WS2812 and similar LEDs."""

from machine import bitstream

if False:
    from machine import Pin

# Nanoseconds high and low for a 0, and then for a 1.
_AT_400_KHZ = (800, 1700, 1600, 900)
_AT_800_KHZ = (400, 850, 800, 450)


class NeoPixel:
    # Where red, green, blue and white lie among a pixel's bytes.
    ORDER = (1, 0, 2, 3)

    def __init__(self, pin: "Pin", n: int, bpp: int = 3, timing: "int | tuple" = 1) -> None:
        if isinstance(timing, int):
            timing = _AT_800_KHZ if timing else _AT_400_KHZ
        self.pin, self.n, self.bpp, self.timing = pin, n, bpp, timing
        self.buf = bytearray(bpp * n)
        pin.init(pin.OUT)

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, index: int) -> tuple:
        return tuple([self.buf[index * self.bpp + place] for place in self.ORDER[: self.bpp]])

    def __setitem__(self, index: int, colour: tuple) -> None:
        _paint(self, index, index + 1, colour)

    def fill(self, colour: tuple) -> None:
        _paint(self, 0, len(self.buf) // self.bpp, colour)

    def write(self) -> None:
        bitstream(self.pin, 0, self.timing, self.buf)


def _paint(strip: NeoPixel, first: int, end: int, colour: tuple) -> None:
    size = strip.bpp
    for pixel in range(first, end):
        for part in range(size):
            strip.buf[pixel * size + strip.ORDER[part]] = colour[part]
