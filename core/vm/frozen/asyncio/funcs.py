"""Waiting for other tasks: for a limited time, or for several at once."""

from . import core

if False:
    from collections.abc import Callable, Coroutine, Generator
    from typing import Any

    Work = core.Task | Coroutine[Any, Any, Any]


class _Race:
    """Follows a task for one that sleeps until a deadline, and wakes that one if the task ends first."""

    def __init__(self) -> None:
        self.sleeper = core.cur_task
        self.outcome: BaseException | None = None

    async def follow(self, task: core.Task) -> None:
        try:
            outcome = StopIteration(await task)
        except BaseException as error:  # noqa: BLE001 (the sleeper raises it)
            outcome = error
        sleeper = self.sleeper
        # One with `data` is about to be cancelled.
        if sleeper and sleeper.data is None:
            self.outcome = outcome
            if core.ticks_diff(sleeper.ph_key, core.ticks()) > 0:
                core._task_queue.push(sleeper)


async def wait_for(aw: Work, timeout: float | None, sleep: Callable[[Any], Any] = core.sleep) -> Any:
    task = core._promote_to_task(aw)
    if timeout is None:
        return await task
    race = _Race()
    follower = core.create_task(race.follow(task))
    try:
        await sleep(timeout)
    except core.CancelledError:
        follower.cancel()
        raise
    finally:
        race.sleeper = None
    if isinstance(race.outcome, StopIteration):
        return race.outcome.value
    if race.outcome is not None:
        raise race.outcome
    follower.cancel()
    await follower
    raise core.TimeoutError


def wait_for_ms(aw: Work, timeout: int | None) -> Coroutine[Any, Any, Any]:
    return wait_for(aw, timeout, core.sleep_ms)


class _Gathering:
    """The `state` of each gathered task, and the `data` of the one that waits for them."""

    def __init__(self, return_exceptions: bool) -> None:
        self.waiter = core.cur_task
        self.return_exceptions = return_exceptions
        self.running = 0
        self.error: BaseException | None = None

    def note(self, outcome: BaseException) -> None:
        if self.error is None and not self.return_exceptions and not isinstance(outcome, StopIteration):
            self.error = outcome

    def is_over(self) -> bool:
        return not self.running or self.error is not None

    def __call__(self, task: core.Task, outcome: BaseException) -> None:
        self.running -= 1
        self.note(outcome)
        if self.waiter.data is self and self.is_over():
            core._task_queue.push(self.waiter)

    def remove(self, task: core.Task) -> None:
        """Lets `cancel` wake the waiter, which is in no queue."""


def gather(*aws: Work, return_exceptions: bool = False) -> Generator[None, None, list[Any]]:
    tasks = [core._promote_to_task(aw) for aw in aws]
    gathering = _Gathering(return_exceptions)
    for task in tasks:
        if task.done():
            gathering.note(task.data)
        elif task.state is True:
            task.state = gathering
            gathering.running += 1
        else:
            raise RuntimeError("can't gather")

    is_cancelled = False
    if not gathering.is_over():
        gathering.waiter.data = gathering
        try:
            yield
        except core.CancelledError as error:
            is_cancelled, gathering.error = True, error
    for task in tasks:
        if task.state is gathering:
            task.state = True
            if is_cancelled:
                task.cancel()
    if gathering.error is not None:
        raise gathering.error
    return [task.data.value if isinstance(task.data, StopIteration) else task.data for task in tasks]
