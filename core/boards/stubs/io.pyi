"""Streams."""

from typing import Generic, Iterator, Self, TypeVar

from builtins import open as open

_T = TypeVar("_T")

class IOBase:
    """Derive from it, and write `readinto`, `write` and `ioctl`, to make a stream."""

class _Memory(Generic[_T]):
    """The methods that `StringIO` and `BytesIO` share."""
    def __init__(self, contents_or_size=..., /) -> None: ...
    def getvalue(self) -> _T:
        """Everything that it holds."""
    def read(self, size: int = -1, /) -> _T:
        """Reads up to `size`, or to the end."""
    def readinto(self, buffer, size: int = ..., /) -> int:
        """Reads into a buffer, and returns the count."""
    def readline(self, size: int = -1, /) -> _T:
        """Reads a line with its line break."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Writes at the position, and returns the count of bytes."""
    def seek(self, offset: int, whence: int = 0, /) -> int:
        """Moves to a position, counted from the start (0), from here (1) or from the end (2)."""
    def tell(self) -> int:
        """The position, in bytes."""
    def flush(self) -> None:
        """Does nothing; it is here as on every file."""
    def close(self) -> None:
        """Frees the contents."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *args) -> None: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __next__(self) -> _T: ...

class StringIO(_Memory[str]):
    """A text file in memory."""

class BytesIO(_Memory[bytes]):
    """A binary file in memory."""

# only: esp32
class BufferedWriter:
    """Gathers small writes into larger ones."""
    def __init__(self, stream, size: int, /) -> None: ...
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Adds bytes, and passes them on when the buffer is full."""
    def flush(self) -> None:
        """Passes on what has been gathered."""
