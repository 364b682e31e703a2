"""Values as packed bytes, and back. There is no `Struct` class."""

def calcsize(format, /) -> int:
    """How many bytes a format takes."""

def pack(format, /, *values) -> bytes:
    """The values as bytes. One that is too large may be cut short without an error."""

def pack_into(format, buffer, offset: int, /, *values) -> None:
    """Packs the values into a buffer, without allocating."""

def unpack(format, data, offset: int = 0, /) -> tuple:
    """The values in some bytes."""

def unpack_from(format, data, offset: int = 0, /) -> tuple:
    """The values in some bytes, from an offset on."""
