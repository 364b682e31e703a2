"""The 1-Wire bus."""

from typing import Any

__version__: str
"""The package's version."""

class OneWireError(Exception):
    """Raised when no device answers a reset."""

class OneWire:
    """A 1-Wire bus on one pin."""
    def __init__(self, pin) -> None: ...
    SEARCH_ROM: int = 0xF0
    MATCH_ROM: int = 0x55
    SKIP_ROM: int = 0xCC
    """A command: find devices, address one, or address all."""

    pin: Any
    """The data pin."""

    def reset(self, required: bool = False) -> bool:
        """Resets the bus, and tells whether a device answered."""
    def readbit(self) -> int:
        """Reads one bit."""
    def readbyte(self) -> int:
        """Reads one byte."""
    def readinto(self, buf) -> None:
        """Fills a buffer."""
    def writebit(self, value: int) -> None:
        """Sends one bit."""
    def writebyte(self, value: int) -> None:
        """Sends one byte."""
    def write(self, buf) -> None:
        """Sends bytes."""
    def select_rom(self, rom) -> None:
        """Addresses one device."""
    def scan(self) -> list[bytearray]:
        """The address of each device."""
    def crc8(self, data) -> int:
        """The checksum of some bytes. It is 0 if they end with their own."""
