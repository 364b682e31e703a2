"""Strips of WS2812 LEDs."""

from typing import Any

from machine import bitstream as bitstream

__version__: str
"""The package's version."""

class NeoPixel:
    """A strip of `n` LEDs. Assign colours by index, then call `write`."""
    def __init__(self, pin, n: int, bpp: int = 3, timing=1) -> None: ...
    ORDER: tuple[int, ...]
    """Where red, green, blue and white go among an LED's bytes."""

    pin: Any
    timing: Any
    """The data pin, and the lengths of its pulses."""

    n: int
    bpp: int
    """The count of LEDs, and of bytes for each."""

    buf: bytearray
    """The bytes that `write` sends."""

    def fill(self, v) -> None:
        """Gives every LED one colour."""
    def write(self) -> None:
        """Sends the colours to the strip."""
    def __getitem__(self, index: int, /) -> tuple[int, ...]: ...
    def __setitem__(self, index: int, colour, /) -> None: ...
    def __len__(self) -> int: ...
