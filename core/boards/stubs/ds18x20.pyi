"""The DS18B20 and DS18S20 thermometers."""

from typing import Any

from micropython import const as const

__version__: str
"""The package's version."""

class DS18X20:
    """All the thermometers on one 1-Wire bus."""
    def __init__(self, onewire) -> None: ...
    ow: Any
    """The bus."""

    buf: bytearray
    """The last nine bytes that were read."""

    def scan(self) -> list[bytearray]:
        """The address of each thermometer."""
    def convert_temp(self) -> None:
        """Has them all measure, which takes up to 750 ms."""
    def read_temp(self, rom) -> float:
        """One thermometer's last measurement, in degrees Celsius."""
    def read_scratch(self, rom) -> bytearray:
        """One thermometer's nine bytes of memory."""
    def write_scratch(self, rom, buf) -> None:
        """Sets one thermometer's alarms and resolution."""
