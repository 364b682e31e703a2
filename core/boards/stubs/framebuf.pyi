"""Drawing into a buffer of pixels."""

from typing import Any

MONO_VLSB: int = 0
MVLSB: int = 0
"""One bit a pixel. A byte is a column of eight, lowest bit on top."""

MONO_HLSB: int = 3
"""One bit a pixel. A byte is a row of eight, highest bit on the left."""

MONO_HMSB: int = 4
"""One bit a pixel. A byte is a row of eight, lowest bit on the left."""

RGB565: int = 1
"""Sixteen bits of colour a pixel."""

GS2_HMSB: int = 5
GS4_HMSB: int = 2
GS8: int = 6
"""Shades of grey, with that many bits a pixel."""

class FrameBuffer:
    """A picture, kept in a buffer that you supply."""
    def __init__(self, buffer, width: int, height: int, format: int, stride: int = ..., /) -> None: ...
    def fill(self, colour: int, /) -> None:
        """Paints every pixel."""
    def pixel(self, x: int, y: int, colour: int = ..., /) -> Any:
        """Reads one pixel, or paints it."""
    def hline(self, x: int, y: int, width: int, colour: int, /) -> None:
        """Draws a line to the right."""
    def vline(self, x: int, y: int, height: int, colour: int, /) -> None:
        """Draws a line downwards."""
    def line(self, x1: int, y1: int, x2: int, y2: int, colour: int, /) -> None:
        """Draws a line between two points."""
    def rect(self, x: int, y: int, width: int, height: int, colour: int, fill: bool = False, /) -> None:
        """Draws a rectangle."""
    def fill_rect(self, x: int, y: int, width: int, height: int, colour: int, /) -> None:
        """Draws a solid rectangle."""
    def ellipse(
        self,
        x: int,
        y: int,
        x_radius: int,
        y_radius: int,
        colour: int,
        fill: bool = False,
        quadrants: int = 15,
        /,
    ) -> None:
        """Draws an ellipse round a point."""
    def poly(self, x: int, y: int, points, colour: int, fill: bool = False, /) -> None:
        """Draws a polygon from an array of x and y offsets."""
    def text(self, text: str, x: int, y: int, colour: int = 1, /) -> None:
        """Writes in letters of 8 by 8 pixels."""
    def scroll(self, dx: int, dy: int, /) -> None:
        """Moves the picture. The strip that it leaves keeps its old pixels."""
    def blit(self, source, x: int, y: int, key: int = -1, palette=None, /) -> None:
        """Copies another picture in, but for pixels of the colour `key`."""

def FrameBuffer1(buffer, width: int, height: int, stride: int = ..., /) -> FrameBuffer:
    """The old way to make a `MONO_VLSB` picture."""
