"""The garbage collector."""

from typing import Any, overload

def collect() -> Any:
    """Frees what the program can no longer reach."""

def disable() -> None:
    """Stops automatic collection, so that a full heap raises `MemoryError`."""

def enable() -> None:
    """Lets collection run by itself again."""

def isenabled() -> bool:
    """Whether collection runs by itself."""

def mem_alloc() -> int:
    """The bytes of heap in use, garbage included."""

def mem_free() -> int:
    """The bytes of heap that are free, though maybe not in one piece."""

@overload
def threshold() -> int:
    """Reads or sets how many bytes may be allocated between collections. -1 is no limit."""

@overload
def threshold(size: int, /) -> None: ...
