"""The event loop."""

from typing import Any, Callable, Coroutine, Self, TypeVar

from _asyncio import Task as Task
from _asyncio import TaskQueue as TaskQueue
from time import ticks_add as ticks_add
from time import ticks_diff as ticks_diff

_T = TypeVar("_T")

select: Any
sys: Any
"""A module that this one imports."""

def ticks() -> int:
    """`time.ticks_ms`, under another name."""

cur_task: Any
"""The task that is running, or `None`."""

_task_queue: Any
_io_queue: Any
"""The tasks that wait for a time, or for a stream."""

_exc_context: dict
"""What the loop's exception handler is given."""

def _promote_to_task(aw) -> Task:
    """The task itself, or a new one for a coroutine."""

class CancelledError(BaseException):
    """Raised in a task that is cancelled. `except Exception` does not catch it."""

class TimeoutError(Exception):
    """Raised by `wait_for` when the time is up."""

class SingletonGenerator:
    """The one object that every `sleep` returns, so that sleeping allocates nothing."""
    def __init__(self) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> None: ...

class IOQueue:
    """The tasks that wait for streams."""
    def __init__(self) -> None: ...
    def queue_read(self, s) -> None:
        """Parks the current task until a stream can be read."""
    def queue_write(self, s) -> None:
        """Parks the current task until a stream can be written."""
    def remove(self, task: Task) -> None:
        """Stops a task from waiting."""
    def wait_io_event(self, dt: int) -> None:
        """Polls for up to `dt` milliseconds, and wakes the tasks whose streams are ready."""

def sleep(t: float) -> Coroutine[Any, Any, None]:
    """Await it to let other tasks run for `t` seconds."""

def sleep_ms(t: int) -> Coroutine[Any, Any, None]:
    """Await it to let other tasks run for `t` milliseconds."""

def create_task(coro) -> Task:
    """Has a coroutine run alongside the others, from the next `await` on."""

def current_task() -> Task:
    """The task that is running."""

def run(coro: Coroutine[Any, Any, _T]) -> _T:
    """Runs the event loop until a coroutine ends, and returns its result."""

def run_until_complete(main_task: Task | None = None) -> Any:
    """Runs the event loop until a task ends, or until none is left."""

def get_event_loop(runq_len: int = 0, waitq_len: int = 0) -> Loop:
    """The one event loop. The arguments are ignored."""

def new_event_loop() -> Loop:
    """Forgets every task, and returns the event loop."""

class Loop:
    """The event loop. There is only one."""
    @staticmethod
    def create_task(coro) -> Task:
        """Has a coroutine run alongside the others."""
    @staticmethod
    def run_forever() -> None:
        """Runs tasks until `stop`."""
    @staticmethod
    def run_until_complete(aw) -> Any:
        """Runs tasks until one ends, and returns its result."""
    @staticmethod
    def stop() -> None:
        """Makes `run_forever` return."""
    @staticmethod
    def close() -> None:
        """Does nothing; it is here for code written for CPython."""
    @staticmethod
    def set_exception_handler(handler: Callable[[Any, dict], Any] | None) -> None:
        """Has `handler(loop, context)` called when a task fails and nobody awaits it."""
    @staticmethod
    def get_exception_handler() -> Any:
        """The handler that was set, or `None`."""
    @staticmethod
    def default_exception_handler(loop, context: dict) -> None:
        """Prints the failed task's traceback."""
    @staticmethod
    def call_exception_handler(context: dict) -> None:
        """Reports a failure to the handler."""
