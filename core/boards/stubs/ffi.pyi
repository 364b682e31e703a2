"""Calling C libraries. Types are letters, as in `struct`."""

from typing import Any, Callable

class _Library:
    """An open shared library."""
    def func(self, returns: str, name: str, parameters: str, /) -> Any:
        """One of its functions, ready to call."""
    def var(self, type: str, name: str, /) -> Any:
        """One of its variables, with `get` and `set`."""
    def addr(self, name: str, /) -> int:
        """The address of a symbol."""
    def close(self) -> None:
        """Unloads it."""

def open(path: str | None, unused=..., /) -> _Library:
    """Loads a shared library."""

def func(returns: str, address: int, parameters: str, /) -> Any:
    """The C function at an address, ready to call."""

def callback(returns: str, function: Callable, parameters: str, /, *, lock: bool = False) -> Any:
    """Wraps a function so that C can call it."""

def as_bytearray(address: int, size: int, /) -> bytearray:
    """A bytearray that is the memory at an address."""
