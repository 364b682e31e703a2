"""Waiting for several streams at once."""

from typing import Any, Iterator

POLLIN: int = 1
"""There is something to read."""

POLLOUT: int = 4
"""There is room to write."""

POLLERR: int = 8
"""The stream has failed."""

POLLHUP: int = 16
"""The other end has gone."""

class _Poll:
    """A set of streams to watch."""
    def register(self, stream, events: int = ..., /) -> Any:
        """Starts watching a stream."""
    def unregister(self, stream, /) -> None:
        """Stops watching a stream."""
    def modify(self, stream, events: int, /) -> None:
        """Changes what a stream is watched for."""
    def poll(self, timeout_ms: int | None = -1, /) -> list[tuple]:
        """Waits, and lists each stream that is ready with its events."""
    def ipoll(self, timeout_ms: int | None = -1, flags: int = 0, /) -> Iterator[tuple]:
        """As `poll`, without allocating: one tuple is used again and again."""

def poll() -> _Poll:
    """An empty set of streams to watch."""

# not: unix
def select(readers, writers, others, timeout: float | None = None, /) -> tuple[list, list, list]:
    """Waits, and lists the streams of each kind that are ready."""
