"""Strips of APA102 LEDs."""

from typing import Any

from neopixel import NeoPixel as NeoPixel

class APA102(NeoPixel):
    """A strip with a clock line. A colour's fourth number is its brightness."""
    def __init__(self, clock_pin, data_pin, n: int, bpp: int = 4) -> None: ...
    clock_pin: Any
    """The clock pin."""
