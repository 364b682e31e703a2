"""The scheduler. `_asyncio` describes a task's `state` and `data`.

Libraries reach for `cur_task`, `_task_queue` and `_io_queue`, so those have the board's names and meanings.
"""

import select
import sys
from _asyncio import Task, TaskQueue, _pop_due, _resume  # ferrule: ignore[unresolved-import]
from _asyncio import _sleep as sleep  # noqa: F401  # ferrule: ignore[unresolved-import]
from _asyncio import _sleep_ms as sleep_ms  # noqa: F401  # ferrule: ignore[unresolved-import]
from _asyncio import _Sleeper as SingletonGenerator  # noqa: F401  # ferrule: ignore[unresolved-import]
from time import sleep_ms as _doze
from time import ticks_add, ticks_diff  # noqa: F401
from time import ticks_ms as ticks

from micropython import const

if False:
    from collections.abc import Callable, Coroutine
    from typing import Any

    Work = Coroutine[Any, Any, Any]
    Handler = Callable[[Any, dict[str, Any]], object]

# How often a loop with nothing to do looks whether a callback has woken a task, in milliseconds.
_IDLE_PERIOD = const(3)
_READ = const(1)
_WRITE = const(4)


class CancelledError(BaseException):
    pass


class TimeoutError(Exception):
    pass


class IOQueue:
    """The tasks that wait for streams."""

    def __init__(self) -> None:
        self.poller = select.poll()
        # By a stream's id: the task that waits to read, the one that waits to write, and the stream.
        self.map: dict[int, list[Any]] = {}

    def _update(self, waiting: list[Any]) -> None:
        reader, writer, stream = waiting
        if reader or writer:
            self.poller.register(stream, (_READ if reader else 0) | (_WRITE if writer else 0))
            self.map[id(stream)] = waiting
        else:
            self.poller.unregister(stream)
            del self.map[id(stream)]

    def _enqueue(self, stream: object, side: int) -> None:
        waiting = self.map.get(id(stream)) or [None, None, stream]
        waiting[side] = cur_task
        self._update(waiting)
        cur_task.data = self

    def queue_read(self, stream: object) -> None:
        self._enqueue(stream, 0)

    def queue_write(self, stream: object) -> None:
        self._enqueue(stream, 1)

    def remove(self, task: Task) -> None:
        for waiting in [waiting for waiting in self.map.values() if task in waiting]:
            waiting[waiting.index(task)] = None
            self._update(waiting)

    def wait_io_event(self, timeout: int) -> None:
        for stream, events in self.poller.ipoll(timeout):
            waiting = self.map[id(stream)]
            # An error or a hang-up wakes both sides.
            for side, for_the_other in ((0, _WRITE), (1, _READ)):
                if waiting[side] and events != for_the_other:
                    _task_queue.push(waiting[side])
                    waiting[side] = None
            self._update(waiting)


def create_task(coro: Work) -> Task:
    if not hasattr(coro, "send"):
        raise TypeError("coroutine expected")
    task = Task(coro, globals())
    _task_queue.push(task)
    return task


def _promote_to_task(awaitable: Task | Work) -> Task:
    return awaitable if isinstance(awaitable, Task) else create_task(awaitable)


def current_task() -> Task:
    if cur_task is None:
        raise RuntimeError("no running event loop")
    return cur_task


def _wait_for_turn(main_task: Task | None) -> Task | None:
    """The next task to run, once there is one, or None if there can be none."""
    while True:
        first = _task_queue.peek()
        delay = max(0, ticks_diff(first.ph_key, ticks())) if first else -1
        if _io_queue.map:
            _io_queue.wait_io_event(delay)
        elif first:
            _doze(delay)
        elif main_task and not main_task.done():
            _doze(_IDLE_PERIOD)
        else:
            return None
        if task := _pop_due(_task_queue):
            return task


def _finish(task: Task, outcome: BaseException, is_awaited: bool) -> None:
    """Tells those who wait for a task how it ended: a return is a StopIteration."""
    waiting = task.state
    if isinstance(waiting, TaskQueue):
        while waiting.peek():
            _task_queue.push(waiting.pop())
            is_awaited = True
    elif waiting is not True:
        waiting(task, outcome)
        is_awaited = True
    task.state = False if is_awaited else None
    if not is_awaited and not isinstance(outcome, (StopIteration, CancelledError)):
        # The tasks that are due get a chance to await it before its next turn reports the exception.
        _task_queue.push(task)
    task.data = outcome


def run_until_complete(main_task: Task | None = None) -> Any:
    global cur_task
    while True:
        cur_task = task = (not _io_queue.map and _pop_due(_task_queue)) or _wait_for_turn(main_task)
        if not task:
            return None
        if not task.state:
            if task.state is None:
                message = "Task exception wasn't retrieved"
                Loop.call_exception_handler({"message": message, "exception": task.data, "future": task})
            continue
        try:
            _resume(task)
        except (Exception, CancelledError) as outcome:
            _finish(task, outcome, task is main_task)
            if task is main_task:
                cur_task = None
                if isinstance(outcome, StopIteration):
                    return outcome.value
                raise outcome  # noqa: TRY201 (the board's traceback has this line too)


def run(coro: Work) -> Any:
    return run_until_complete(create_task(coro))


async def _nothing() -> None:
    pass


class Loop:
    """There is one loop, and this class is it."""

    _exc_handler: Handler | None = None
    # The task that ends `run_forever` when it gets its turn.
    _last_task: Task | None = None

    @staticmethod
    def create_task(coro: Work) -> Task:
        return create_task(coro)

    @staticmethod
    def run_forever() -> None:
        Loop._last_task = Task(_nothing(), globals())
        run_until_complete(Loop._last_task)

    @staticmethod
    def run_until_complete(aw: Task | Work) -> Any:
        return run_until_complete(_promote_to_task(aw))

    @staticmethod
    def stop() -> None:
        if Loop._last_task:
            _task_queue.push(Loop._last_task)
            Loop._last_task = None

    @staticmethod
    def close() -> None:
        pass

    @staticmethod
    def set_exception_handler(handler: Handler | None) -> None:
        Loop._exc_handler = handler

    @staticmethod
    def get_exception_handler() -> Handler | None:
        return Loop._exc_handler

    @staticmethod
    def default_exception_handler(loop: object, context: dict[str, Any]) -> None:
        task = context["future"]
        print(context["message"], file=sys.stderr)
        print("future:", task, "coro=", task.coro, file=sys.stderr)
        sys.print_exception(context["exception"], sys.stderr)

    @staticmethod
    def call_exception_handler(context: dict[str, Any]) -> None:
        handler = Loop._exc_handler or Loop.default_exception_handler
        handler(Loop, context)


def get_event_loop(runq_len: int = 0, waitq_len: int = 0) -> type[Loop]:
    return Loop


def new_event_loop() -> type[Loop]:
    global _task_queue, _io_queue
    _task_queue, _io_queue = TaskQueue(), IOQueue()
    return Loop


cur_task: Any = None
_task_queue = TaskQueue()
_io_queue = IOQueue()
