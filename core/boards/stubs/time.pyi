"""Clocks, tick counters and delays."""

class _Ticks(int):
    """A reading of a counter that wraps round. Only `ticks_diff` and `ticks_add` handle it rightly."""

def gmtime(seconds=..., /) -> tuple[int, ...]:
    """Year, month, day, hour, minute, second, weekday and day of the year, in UTC."""

def localtime(seconds=..., /) -> tuple[int, ...]:
    """Year, month, day, hour, minute, second, weekday and day of the year. Boards know no time zone."""

def mktime(fields, /) -> int:
    """The seconds since the epoch for a tuple like the one from `localtime`."""

def sleep(seconds: float, /) -> None:
    """Waits for some seconds. No asyncio task runs meanwhile."""

def sleep_ms(ms: int, /) -> None:
    """Waits for a whole number of milliseconds. No asyncio task runs meanwhile."""

def sleep_us(us: int, /) -> None:
    """Waits for a whole number of microseconds."""

def ticks_ms() -> _Ticks:
    """A count of milliseconds that wraps round. Compare readings with `ticks_diff`."""

def ticks_us() -> _Ticks:
    """A count of microseconds that wraps round. Compare readings with `ticks_diff`."""

def ticks_cpu() -> _Ticks:
    """The finest counter that the board has. Compare readings with `ticks_diff`."""

def ticks_add(ticks: int, delta: int, /) -> _Ticks:
    """The reading that the counter will have `delta` ticks later."""

def ticks_diff(later: int, earlier: int, /) -> int:
    """The signed distance between two readings, right across a wrap too."""

# not: unix
def time() -> int:
    """Whole seconds since the epoch, by the real-time clock."""

# only: unix
def time() -> float:
    """Seconds since 1970."""

def time_ns() -> int:
    """Nanoseconds since the epoch."""

# only: unix
def clock() -> float:
    """The seconds of processor time used so far."""
