"""Reading data in the DEFLATE, zlib and gzip formats."""

from typing import Self

AUTO: int = 0
"""Tell zlib from gzip by the header."""

RAW: int = 1
ZLIB: int = 2
GZIP: int = 3
"""A format: with no header, with zlib's, or with gzip's."""

class DeflateIO:
    """Unpacks a stream as it is read. This firmware cannot compress."""
    def __init__(self, stream, format: int = 0, wbits: int = 0, close: bool = False, /) -> None: ...
    def read(self, size: int = -1, /) -> bytes:
        """Unpacks up to `size` bytes, or all."""
    def readinto(self, buffer, size: int = ..., /) -> int:
        """Unpacks into a buffer, and returns the count."""
    def readline(self, size: int = -1, /) -> bytes:
        """Unpacks one line."""
    def close(self) -> None:
        """Finishes, and closes the stream inside if that was asked for."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *args) -> None: ...
