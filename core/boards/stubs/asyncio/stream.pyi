"""Sockets and other streams that tasks can wait for."""

from typing import Any, Callable, Self

core: Any
"""The module `asyncio.core`."""

class Stream:
    """Wraps a socket or a UART, so that other tasks run while it waits."""
    def __init__(self, s, e: dict = ...) -> None: ...
    s: Any
    """The stream inside."""

    e: dict
    """What `get_extra_info` looks in."""

    out_buf: bytes
    """What is written and not yet sent."""

    def get_extra_info(self, v: str) -> Any:
        """A fact about the connection, such as `"peername"`."""
    async def read(self, n: int = -1) -> bytes:
        """Reads up to `n` bytes, or to the end."""
    async def readinto(self, buf) -> int:
        """Reads into a buffer, and returns the count."""
    async def readexactly(self, n: int) -> bytes:
        """Reads `n` bytes, or raises `EOFError`."""
    async def readline(self) -> bytes:
        """Reads a line with its line break."""
    def write(self, buf) -> None:
        """Queues bytes. `drain` makes sure that they go."""
    async def drain(self) -> None:
        """Waits until all that was written has gone."""
    def close(self) -> None:
        """Does nothing by itself: await `wait_closed`."""
    async def wait_closed(self) -> None:
        """Closes the stream."""
    async def aclose(self) -> None:
        """The old name of `wait_closed`."""
    async def awrite(self, buf, off: int = 0, sz: int = -1) -> None:
        """The old way to `write` and `drain` in one."""
    async def awritestr(self, buf, off: int = 0, sz: int = -1) -> None:
        """The same as `awrite`."""

class StreamReader(Stream):
    """Another name for `Stream`, which both reads and writes."""

class StreamWriter(Stream):
    """Another name for `Stream`, which both writes and reads."""

class Server:
    """A listening socket, as `start_server` returns it."""

    task: Any
    """The task that accepts connections."""

    state: bool
    """Whether it was told to close."""

    def close(self) -> None:
        """Stops taking connections."""
    async def wait_closed(self) -> None:
        """Waits until it has stopped."""
    async def __aenter__(self) -> Self: ...
    async def __aexit__(self, *args) -> None: ...

async def open_connection(
    host: str, port: int, ssl=None, server_hostname: str | None = None
) -> tuple[Stream, Stream]:
    """Connects by TCP, and gives a reader and a writer. Looking the name up blocks."""

async def start_server(
    cb: Callable[[Stream, Stream], Any], host: str, port: int, backlog: int = 5, ssl=None
) -> Server:
    """Listens, and runs `cb(reader, writer)` as a task for each connection."""

async def stream_awrite(stream: Stream, /, buf, off: int = 0, sz: int = -1) -> None:
    """The function behind `Stream.awrite`."""
