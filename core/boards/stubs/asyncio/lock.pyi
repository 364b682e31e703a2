"""A lock for tasks."""

from typing import Any

core: Any
"""The module `asyncio.core`."""

class Lock:
    """Lets one task in at a time. Use it with `async with`."""
    def __init__(self) -> None: ...
    state: Any
    waiting: Any
    """The lock's own record of who has it and who waits."""

    def locked(self) -> bool:
        """Whether a task has it."""
    async def acquire(self) -> bool:
        """Waits for the lock, and takes it."""
    def release(self) -> None:
        """Hands the lock to the next task that waits."""
    async def __aenter__(self) -> bool: ...
    async def __aexit__(self, *args) -> None: ...
