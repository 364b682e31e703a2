"""A sorted store of keys and values in a file."""

from typing import Any, Iterator

INCL: int
DESC: int
"""A flag for a range: include its end, or go backwards."""

class _Database:
    """An open store. Keys and values are bytes."""
    def close(self) -> int:
        """Writes everything out. The file stays open."""
    def flush(self) -> int:
        """Writes everything out."""
    def get(self, key, default=None, /) -> Any:
        """The value of a key, or `default`."""
    def put(self, key, value, flags=..., /) -> int:
        """Stores a value."""
    def seq(self, flags: int, key=..., unused=..., /) -> Any:
        """Moves the cursor, and gives the entry there."""
    def keys(self, start=None, end=None, flags: int = 0, /) -> Iterator[bytes]:
        """The keys in a range, in order."""
    def values(self, start=None, end=None, flags: int = 0, /) -> Iterator[bytes]:
        """The values in a range of keys."""
    def items(self, start=None, end=None, flags: int = 0, /) -> Iterator[tuple[bytes, bytes]]:
        """The entries in a range of keys."""
    def __getitem__(self, key, /) -> bytes: ...
    def __setitem__(self, key, value, /) -> None: ...
    def __delitem__(self, key, /) -> None: ...
    def __contains__(self, key, /) -> bool: ...
    def __iter__(self) -> Iterator[bytes]: ...

def open(
    stream, /, *, flags: int = 0, cachesize: int = 0, pagesize: int = 0, minkeypage: int = 0
) -> _Database:
    """Opens or starts a store in a binary file."""
