"""Numbers that look random. They are not fit for secrets."""

from typing import Iterable, TypeVar

_T = TypeVar("_T")

def getrandbits(count: int, /) -> int:
    """An integer of up to 32 random bits."""

def seed(value: int | None = None, /) -> None:
    """Restarts the sequence. The same value gives the same numbers."""

# not: esp8266
def choice(items: Iterable[_T], /) -> _T:
    """One item of a sequence."""

# not: esp8266
def randint(low: int, high: int, /) -> int:
    """An integer from `low` to `high`, both included."""

# not: esp8266
def randrange(start_or_stop: int, stop: int = ..., step: int = ..., /) -> int:
    """One of the integers that `range` would give."""

# not: esp8266
def random() -> float:
    """A float from 0 up to, but not including, 1."""

# not: esp8266
def uniform(low: float, high: float, /) -> float:
    """A float between two bounds."""
