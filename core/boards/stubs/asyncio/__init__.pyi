"""Tasks that take turns at each `await`."""

from typing import Any

from asyncio.core import *
from asyncio.event import Event as Event
from asyncio.event import ThreadSafeFlag as ThreadSafeFlag
from asyncio.funcs import gather as gather
from asyncio.funcs import wait_for as wait_for
from asyncio.funcs import wait_for_ms as wait_for_ms
from asyncio.lock import Lock as Lock
from asyncio.stream import StreamReader as StreamReader
from asyncio.stream import StreamWriter as StreamWriter
from asyncio.stream import open_connection as open_connection
from asyncio.stream import start_server as start_server

core: Any
event: Any
funcs: Any
lock: Any
stream: Any
"""A part of this package. All but `core` load when they are first needed."""

__version__: tuple[int, int, int]
"""The package's version."""
