"""Controls for the compiler, the heap and the scheduler."""

from typing import Any, Callable, TypeVar, overload

_T = TypeVar("_T")

def const(value: _T, /) -> _T:
    """Marks a constant, which the compiler puts in place of its name. A name with `_` takes no memory."""

@overload
def opt_level() -> int:
    """Reads or sets how later code is compiled: 1 drops assertions, 3 also line numbers."""

@overload
def opt_level(level: int, /) -> None: ...
def mem_info(verbose=..., /) -> None:
    """Prints the use of stack and heap. With an argument, also a map of the heap."""

def qstr_info(verbose=..., /) -> None:
    """Prints how many strings are interned. With an argument, also lists them."""

def stack_use() -> int:
    """The bytes of stack in use."""

# not: unix
def alloc_emergency_exception_buf(size: int, /) -> None:
    """Sets memory aside, so that an exception in a hard interrupt has a message."""

def heap_lock() -> None:
    """Makes every allocation raise `MemoryError`, until `heap_unlock`."""

def heap_unlock() -> int:
    """Undoes one `heap_lock`, and returns how many are left."""

def kbd_intr(character: int, /) -> None:
    """Chooses the byte that raises `KeyboardInterrupt`: 3 is Ctrl-C, and -1 is none."""

def schedule(function: Callable[[Any], Any], argument, /) -> None:
    """Has `function(argument)` called soon, outside the interrupt, where it may allocate."""

# only: unix
def mem_current() -> int:
    """The bytes allocated now."""

# only: unix
def mem_peak() -> int:
    """The most bytes that were allocated at one time."""

# only: unix
def mem_total() -> int:
    """The bytes allocated since the start."""

class RingIO:
    """A queue of bytes, of fixed size, that is safe between an interrupt and the main program."""
    def __init__(self, size_or_buffer, /) -> None: ...
    def any(self) -> int:
        """How many bytes are waiting."""
    def read(self, size: int = -1, /) -> bytes:
        """Takes up to `size` bytes, or all that are waiting."""
    def readline(self, size: int = -1, /) -> bytes:
        """Takes bytes up to a line break, or all that are waiting."""
    def readinto(self, buffer, size: int = ..., /) -> int:
        """Moves bytes into a buffer, and returns how many."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Adds as many bytes as fit, and returns how many."""
    def close(self) -> None:
        """Does nothing; it is here as on every stream."""
