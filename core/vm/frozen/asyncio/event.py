"""Flags that tasks wait for."""

import io

from micropython import const

from . import core

if False:
    from collections.abc import Generator

_POLL_REQUEST = const(3)


class Event:
    def __init__(self) -> None:
        self.state = False
        self.waiting = core.TaskQueue()

    def is_set(self) -> bool:
        return self.state

    def set(self) -> None:
        self.state = True
        waiting = self.waiting
        while waiting.peek():
            core._task_queue.push(waiting.pop())

    def clear(self) -> None:
        self.state = False

    def wait(self) -> Generator[None, None, bool]:
        if not self.state:
            task = core.cur_task
            self.waiting.push(task)
            task.data = self.waiting
            yield
        return True


class ThreadSafeFlag(io.IOBase):
    """A stream that is readable while it is set, so that setting it touches no queue."""

    def __init__(self) -> None:
        self.state = 0

    def ioctl(self, request: int, events: int) -> int:
        if request != _POLL_REQUEST:
            return -1
        return events if self.state else 0

    def set(self) -> None:
        self.state = 1

    def clear(self) -> None:
        self.state = 0

    def wait(self) -> Generator[None, None, None]:
        if not self.state:
            core._io_queue.queue_read(self)
            yield
        self.clear()
