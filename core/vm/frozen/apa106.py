"""Strips of APA106 LEDs, which take red first."""

from neopixel import NeoPixel


class APA106(NeoPixel):
    ORDER = tuple(range(4))
