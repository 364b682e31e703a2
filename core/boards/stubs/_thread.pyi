"""Threads. On the RP2040 and RP2350, one more runs on the second core."""

from typing import Callable, NoReturn

class LockType:
    """Lets one thread in at a time. Use it with `with`."""
    def acquire(self, wait=True, timeout: float = -1, /) -> bool:
        """Takes the lock, waiting for it unless told not to. The timeout is ignored."""
    def release(self) -> None:
        """Gives the lock up."""
    def locked(self) -> bool:
        """Whether some thread has it."""
    def __enter__(self) -> bool: ...
    def __exit__(self, *args) -> None: ...

def allocate_lock() -> LockType:
    """A new lock, which nobody has."""

def exit() -> NoReturn:
    """Ends this thread."""

def get_ident() -> int:
    """A number that tells this thread from others."""

def stack_size(size: int = 0, /) -> int:
    """Sets the stack of later threads, and returns the size before."""

def start_new_thread(function: Callable, args, kwargs: dict = ..., /) -> int:
    """Runs `function(*args)` in a new thread."""
