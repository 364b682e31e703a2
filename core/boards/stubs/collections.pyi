"""More kinds of container."""

from typing import Any, Generic, Iterable, Iterator, TypeVar

_T = TypeVar("_T")
_K = TypeVar("_K")
_V = TypeVar("_V")

class OrderedDict(dict[_K, _V]):
    """A dict that keeps the order of insertion. Finding a key takes a search through all."""

class deque(Generic[_T]):
    """A queue of fixed capacity. When full it drops from the far end, or raises if `flags` is 1."""
    def __init__(self, iterable: Iterable[_T], maxlen: int, flags: int = 0, /) -> None: ...
    def append(self, value: _T, /) -> None:
        """Adds an item on the right."""
    def appendleft(self, value: _T, /) -> None:
        """Adds an item on the left."""
    def extend(self, iterable: Iterable[_T], /) -> None:
        """Adds each item on the right."""
    def pop(self) -> _T:
        """Takes the item on the right."""
    def popleft(self) -> _T:
        """Takes the item on the left."""
    def __getitem__(self, index: int, /) -> _T: ...
    def __setitem__(self, index: int, value: _T, /) -> None: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __len__(self) -> int: ...

def namedtuple(name: str, fields, /) -> Any:
    """A new class of tuple, whose items also have names."""
