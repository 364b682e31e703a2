"""Named fields laid over raw memory."""

from typing import Any

class struct:
    """Reads and writes the memory at an address, by the fields of a descriptor."""
    def __init__(self, address: int, descriptor, layout: int = ..., /) -> None: ...
    def __getattr__(self, name: str, /) -> Any: ...
    def __getitem__(self, index: int, /) -> Any: ...
    def __setitem__(self, index: int, value, /) -> None: ...

def addressof(buffer, /) -> int:
    """The address of a buffer's data."""

def bytearray_at(address: int, size: int, /) -> bytearray:
    """A bytearray that is the memory at an address."""

def bytes_at(address: int, size: int, /) -> bytes:
    """A copy of the memory at an address."""

def sizeof(struct_or_descriptor, layout: int = ..., /) -> int:
    """How many bytes a structure takes."""

LITTLE_ENDIAN: int
BIG_ENDIAN: int
"""A layout with no padding, in that byte order."""

NATIVE: int
"""The layout that C would use on this processor."""

INT8: int
INT16: int
INT32: int
INT64: int
SHORT: int
INT: int
LONG: int
LONGLONG: int
"""A signed field. Join it to an offset with `|`."""

UINT8: int
UINT16: int
UINT32: int
UINT64: int
USHORT: int
UINT: int
ULONG: int
ULONGLONG: int
"""An unsigned field. Join it to an offset with `|`."""

FLOAT32: int
FLOAT64: int
"""A floating-point field. Join it to an offset with `|`."""

BFINT8: int
BFINT16: int
BFINT32: int
BFUINT8: int
BFUINT16: int
BFUINT32: int
"""A field of some bits, within a word of that size."""

BF_POS: int
BF_LEN: int
"""How far to shift a bit field's position, or its length, to the left."""

ARRAY: int
"""Marks an offset as that of an array."""

PTR: int
"""Marks an offset as that of a pointer."""

VOID: int
"""What a pointer to plain bytes points to."""
