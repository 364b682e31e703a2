"""Flags that tasks wait for."""

from typing import Any

core: Any
"""The module `asyncio.core`."""

io: Any
"""A module that this one imports."""

class Event:
    """A flag that tasks can wait for. It must not be set from an interrupt."""
    def __init__(self) -> None: ...
    state: bool
    """Whether it is set."""

    waiting: Any
    """The queue of tasks that wait."""

    def is_set(self) -> bool:
        """Whether it is set."""
    def set(self) -> None:
        """Sets it, and wakes every task that waits."""
    def clear(self) -> None:
        """Unsets it."""
    async def wait(self) -> bool:
        """Waits until it is set."""

class ThreadSafeFlag:
    """A flag that an interrupt or a thread may set, and one task may wait for."""
    def __init__(self) -> None: ...
    state: int
    """1 while it is set."""

    def set(self) -> None:
        """Sets it, and wakes the task that waits."""
    def clear(self) -> None:
        """Unsets it."""
    async def wait(self) -> None:
        """Waits until it is set, and unsets it."""
    def ioctl(self, req: int, flags: int) -> int:
        """Tells the poller whether it is set."""
