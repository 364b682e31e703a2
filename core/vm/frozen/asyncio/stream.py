"""Reading and writing any stream that can be polled, and TCP on top of that."""

from . import core

if False:
    from collections.abc import Callable, Coroutine, Generator
    from typing import Any, Self

    Callback = Callable[["Stream", "Stream"], Coroutine[Any, Any, Any]]


class Stream:
    def __init__(self, s: Any, e: dict[str, Any] | None = None) -> None:
        self.s = s
        self.e = e or {}
        self.out_buf = b""

    def get_extra_info(self, v: str) -> Any:
        return self.e[v]

    def close(self) -> None:
        """As on the board, it is `wait_closed` that closes."""

    async def wait_closed(self) -> None:
        self.s.close()

    aclose = wait_closed

    def _when_readable(self, read: Callable[..., Any], *args: Any) -> Generator[None, None, Any]:
        while True:
            yield core._io_queue.queue_read(self.s)
            if (result := read(*args)) is not None:
                return result

    async def read(self, n: int = -1) -> bytes:
        if n >= 0:
            return await self._when_readable(self.s.read, n)
        data = b""
        while more := await self._when_readable(self.s.read, n):
            data += more
        return data

    def readinto(self, buf: bytearray | memoryview) -> Generator[None, None, int | None]:
        yield core._io_queue.queue_read(self.s)
        return self.s.readinto(buf)

    async def readexactly(self, n: int) -> bytes:
        data = b""
        while len(data) < n:
            more = await self._when_readable(self.s.read, n - len(data))
            if not more:
                raise EOFError
            data += more
        return data

    async def readline(self) -> bytes:
        line = b""
        while not line.endswith(b"\n") and (more := await self._when_readable(self.s.readline)):
            line += more
        return line

    def write(self, buf: bytes | bytearray | memoryview | str) -> None:
        # What the stream takes at once needs no copy.
        taken = None if self.out_buf else self.s.write(buf)
        if taken is None:
            self.out_buf += buf
        elif taken < len(buf):
            self.out_buf += buf[taken:]

    def drain(self) -> Generator[None, None, None]:
        if not self.out_buf:
            # A loop that writes and drains must still let other tasks run.
            yield from core.sleep_ms(0)
            return
        rest = memoryview(self.out_buf)
        while rest:
            yield core._io_queue.queue_write(self.s)
            rest = rest[self.s.write(rest) or 0 :]
        self.out_buf = b""

    async def awrite(self, buf: bytes | bytearray | memoryview | str, off: int = 0, sz: int = -1) -> None:
        if off or sz != -1:
            buf = memoryview(buf)[off : None if sz == -1 else off + sz]
        self.write(buf)
        await self.drain()

    awritestr = awrite


StreamReader = StreamWriter = Stream
stream_awrite = Stream.awrite


def open_connection(
    host: str, port: int, ssl: Any = None, server_hostname: str | None = None
) -> Generator[None, None, tuple[Stream, Stream]]:
    import errno
    import socket

    family, kind, protocol, _, address = socket.getaddrinfo(host, port, 0, socket.SOCK_STREAM)[0]
    connection = socket.socket(family, kind, protocol)
    connection.setblocking(False)
    try:
        connection.connect(address)
    except OSError as error:
        if error.errno != errno.EINPROGRESS:
            raise
    if ssl is True:
        from ssl import PROTOCOL_TLS_CLIENT, SSLContext

        ssl = SSLContext(PROTOCOL_TLS_CLIENT)
    if ssl:
        name = server_hostname or host
        connection = ssl.wrap_socket(connection, server_hostname=name, do_handshake_on_connect=False)
        connection.setblocking(False)
    yield core._io_queue.queue_write(connection)
    stream = Stream(connection)
    return stream, stream


class Server:
    def __init__(self, listener: Any, callback: Callback, ssl: Any) -> None:
        self._is_closing = False
        self.task = core.create_task(self._serve(listener, callback, ssl))

    def _serve(self, listener: Any, callback: Callback, ssl: Any) -> Generator[None, None, None]:
        try:
            while True:
                yield core._io_queue.queue_read(listener)
                if stream := _accept(listener, ssl):
                    core.create_task(callback(stream, stream))
        except core.CancelledError:
            listener.close()
            if not self._is_closing:
                raise

    def close(self) -> None:
        self._is_closing = True
        self.task.cancel()

    async def wait_closed(self) -> None:
        await self.task

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        self.close()
        await self.wait_closed()


def _accept(listener: Any, ssl: Any) -> Stream | None:
    """One client's failure does not end the server."""
    try:
        connection, peer = listener.accept()
    except OSError:
        return None
    if ssl:
        try:
            connection = ssl.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        except OSError as error:
            core.sys.print_exception(error)
            connection.close()
            return None
    connection.setblocking(False)
    return Stream(connection, {"peername": peer})


async def start_server(cb: Callback, host: str, port: int, backlog: int = 5, ssl: Any = None) -> Server:
    import socket

    family, _, _, _, address = socket.getaddrinfo(host, port)[0]
    listener = socket.socket(family)
    listener.setblocking(False)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(address)
    listener.listen(backlog)
    server = Server(listener, cb, ssl)
    # Its task has to start, or closing it at once would leave the socket open.
    try:
        await core.sleep_ms(0)
    except core.CancelledError:
        server.task.cancel()
        raise
    return server
