"""Simple regular expressions: no `{n}` counts, named groups or look-ahead."""

from typing import Any

class _Match:
    """What a pattern found."""
    def group(self, index: int, /) -> Any:
        """The text of a group. Group 0 is the whole match."""
    # only: rp2
    def groups(self) -> tuple:
        """The text of every group."""
    # only: rp2
    def span(self, index: int = 0, /) -> tuple[int, int]:
        """Where a group starts and ends."""
    # only: rp2
    def start(self, index: int = 0, /) -> int:
        """Where a group starts."""
    # only: rp2
    def end(self, index: int = 0, /) -> int:
        """Where a group ends."""

class _Pattern:
    """A compiled regular expression."""
    def match(self, text, start: int = ..., end: int = ..., /) -> _Match | None:
        """A match at the start of the text, or `None`."""
    def search(self, text, start: int = ..., end: int = ..., /) -> _Match | None:
        """The first match in the text, or `None`."""
    def split(self, text, maxsplit: int = 0, /) -> list:
        """The pieces between matches."""
    def sub(self, replacement, text, count: int = 0, flags: int = 0, /) -> Any:
        """The text with matches replaced by a string, or by a function's result."""

def compile(pattern, flags: int = 0, /) -> _Pattern:
    """Prepares a pattern for use many times."""

def match(pattern, text, flags=..., unused=..., /) -> _Match | None:
    """A match at the start of the text, or `None`. Further arguments are ignored."""

def search(pattern, text, flags=..., unused=..., /) -> _Match | None:
    """The first match in the text, or `None`. Further arguments are ignored."""

def sub(pattern, replacement, text, count: int = 0, flags: int = 0, /) -> Any:
    """The text with matches replaced by a string, or by a function's result."""
