"""The timing of the 1-Wire bus. Programs use `onewire`."""

def reset(pin, /) -> bool:
    """Resets the bus, and tells whether a device answered."""

def readbit(pin, /) -> int:
    """Reads one bit."""

def readbyte(pin, /) -> int:
    """Reads one byte."""

def writebit(pin, bit: int, /) -> None:
    """Sends one bit."""

def writebyte(pin, byte: int, /) -> None:
    """Sends one byte."""

def crc8(data, /) -> int:
    """The 1-Wire checksum of some bytes."""
