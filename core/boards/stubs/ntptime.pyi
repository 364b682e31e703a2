"""The time, from the network."""

from typing import Any

from time import gmtime as gmtime

socket: Any
struct: Any
"""A module that this one imports."""

host: str
"""The server to ask."""

timeout: float
"""How many seconds to wait for it."""

def time() -> int:
    """The server's time, in seconds since the board's epoch."""

def settime() -> None:
    """Sets the real-time clock to UTC."""
