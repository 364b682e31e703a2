"""A lock that tasks get in the order in which they asked."""

from . import core

if False:
    from collections.abc import Generator


class Lock:
    def __init__(self) -> None:
        # False, True, or the task to which it was handed and which has yet to run.
        self.state: bool | core.Task = False
        self.waiting = core.TaskQueue()

    def locked(self) -> bool:
        return self.state is True

    def _hand_on(self) -> None:
        self.state = heir = self.waiting.pop() if self.waiting.peek() else False
        if heir:
            core._task_queue.push(heir)

    def release(self) -> None:
        if self.state is not True:
            raise RuntimeError("Lock not acquired")
        self._hand_on()

    def acquire(self) -> Generator[None, None, bool]:
        if self.state:
            task = core.cur_task
            self.waiting.push(task)
            task.data = self.waiting
            try:
                yield
            except core.CancelledError:
                if self.state is task:
                    self._hand_on()
                raise
        self.state = True
        return True

    def __aenter__(self) -> Generator[None, None, bool]:
        return self.acquire()

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        self.release()
