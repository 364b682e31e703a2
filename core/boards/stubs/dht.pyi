"""The DHT11 and DHT22 sensors of temperature and humidity."""

from typing import Any

from machine import dht_readinto as dht_readinto

__version__: str
"""The package's version."""

sys: Any
"""A module that this one imports."""

class DHTBase:
    """What both sensors share."""
    def __init__(self, pin) -> None: ...
    pin: Any
    """The data pin."""

    buf: bytearray
    """The last five bytes that came."""

    def measure(self) -> None:
        """Takes a reading. Leave a second or two between calls."""

class DHT11(DHTBase):
    """The sensor that gives whole numbers."""
    def humidity(self) -> int:
        """The last reading's relative humidity, in per cent."""
    def temperature(self) -> int:
        """The last reading's temperature, in degrees Celsius."""

class DHT22(DHTBase):
    """The sensor that gives tenths."""
    def humidity(self) -> float:
        """The last reading's relative humidity, in per cent."""
    def temperature(self) -> float:
        """The last reading's temperature, in degrees Celsius."""
