"""Strips of APA106 LEDs."""

from neopixel import NeoPixel as NeoPixel

class APA106(NeoPixel):
    """As `NeoPixel`, with red sent first."""
