"""A list kept so that its smallest item is first."""

from typing import TypeVar

_T = TypeVar("_T")

def heapify(items: list, /) -> None:
    """Rearranges a list into a heap."""

def heappop(heap: list[_T], /) -> _T:
    """Takes the smallest item."""

def heappush(heap: list[_T], item: _T, /) -> None:
    """Adds an item."""
