"""The built-in part of `asyncio`."""

from typing import Any, Iterator

class Task:
    """A coroutine that the event loop runs. Await it for its result."""
    def __init__(self, coro, context=..., /) -> None: ...
    coro: Any
    """The coroutine."""

    data: Any
    state: Any
    ph_key: Any
    """The event loop's own record of what the task waits for."""

    def done(self) -> bool:
        """Whether it has ended."""
    def cancel(self) -> bool:
        """Raises `CancelledError` in it. False if it has ended already."""
    def __iter__(self) -> Iterator[Any]: ...
    def __next__(self) -> Any: ...

class TaskQueue:
    """Tasks in the order in which they are due."""
    def __init__(self) -> None: ...
    def peek(self) -> Task | None:
        """The first task, left in the queue."""
    def push(self, task: Task, due: int = ..., /) -> None:
        """Adds a task, due now or at a tick count."""
    def pop(self) -> Task:
        """Takes the first task."""
    def remove(self, task: Task, /) -> None:
        """Takes a task out."""
