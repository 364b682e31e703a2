"""An HTTP client with the API of the firmware's `requests`."""

import socket

if False:
    from typing import Any, Self

_MAX_REDIRECTS = 20
_PIECE_BYTES = 256
_PORTS = {"http:": 80, "https:": 443}


class BodyStream:
    """A body of `remaining` bytes, or one in chunks if that is negative."""

    def __init__(self, sock: Any, remaining: int) -> None:
        self._connection = sock
        self._has_more_chunks = remaining < 0
        self._left = max(remaining, 0)

    def _begin_chunk(self) -> None:
        # The line break that ends the chunk before comes first.
        line = self._connection.readline().strip() or self._connection.readline()
        self._left = int(line.partition(b";")[0], 16)
        self._has_more_chunks = self._left > 0

    def readinto(self, buf: bytearray | memoryview) -> int:
        if not self._left and self._has_more_chunks:
            self._begin_chunk()
        wanted = min(len(buf), self._left)
        count = self._connection.readinto(buf, wanted)
        if wanted and not count:
            raise ValueError("Connection closed before body complete")
        self._left -= count
        return count

    def read(self, n: int = -1) -> bytes:
        piece = memoryview(bytearray(_PIECE_BYTES if n < 0 else n))
        body = bytearray()
        while count := self.readinto(piece):
            body.extend(piece[:count])
            if n >= 0:
                break
        return bytes(body)

    def close(self) -> None:
        self._connection.close()


class Response:
    def __init__(self, f: Any) -> None:
        self.raw = f
        self.encoding = "utf-8"
        self._body: bytes | None = None

    def _hang_up(self) -> None:
        raw, self.raw = self.raw, None
        if raw:
            raw.close()

    def close(self) -> None:
        self._body = None
        self._hang_up()

    @property
    def content(self) -> bytes:
        try:
            if self._body is None:
                self._body = self.raw.read()
            return self._body
        finally:
            self._hang_up()

    @property
    def text(self) -> str:
        return self.content.decode(self.encoding)

    def json(self) -> Any:
        from json import loads

        return loads(self.content)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *args: object) -> None:
        self.close()


def _split(url: str) -> tuple[str, str, str]:
    """The scheme, the host with its port, and what to ask it for."""
    scheme, _, rest = url.partition("//")
    if scheme not in _PORTS:
        raise ValueError("Unsupported protocol: " + scheme)
    authority = rest.split("/")[0].split("?")[0].split("#")[0]
    target = rest[len(authority) :]
    return scheme, authority, target if target.startswith("/") else "/" + target


def _send(connection: Any, first_line: str, fields: dict[str, Any], body: Any) -> None:
    if isinstance(body, str):
        body = body.encode()
    is_streamed = hasattr(body, "__next__") and not hasattr(body, "__len__")
    if body and "Content-Length" not in fields:
        if is_streamed:
            fields.setdefault("Transfer-Encoding", "chunked")
        else:
            fields["Content-Length"] = str(len(body))
    head = bytearray(first_line.encode())
    for name, value in fields.items():
        for part in ("\r\n", name, ": ", value):
            head.extend(part)
    connection.write(head + b"\r\n\r\n")
    if is_streamed and fields.get("Transfer-Encoding") == "chunked":
        for chunk in body:
            connection.write(b"%x\r\n" % len(chunk) + chunk + b"\r\n")
        connection.write(b"0\r\n\r\n")
    elif body:
        for part in body if is_streamed else (body,):
            connection.write(part)


def _receive(connection: Any, has_body: bool, parse_headers: Any) -> tuple[Response, str | None]:
    """The response, and the location that it names."""
    words = connection.readline().split(None, 2)
    if len(words) < 2:
        raise ValueError(f"HTTP error: BadStatusLine:\n{words}")
    response = Response(connection)
    response.status_code = int(words[1])
    response.reason = words[2].rstrip() if words[2:] else ""
    if parse_headers is not False:
        response.headers = {}
    fields = {}
    while (line := connection.readline()).strip():
        name, _, value = line.decode().partition(":")
        fields[name.lower()] = value = value.strip()
        if parse_headers is True:
            response.headers[name] = value
        elif parse_headers:
            parse_headers(line, response.headers)
    if not has_body:
        response.raw = BodyStream(connection, 0)
    elif "chunked" in fields.get("transfer-encoding", ""):
        response.raw = BodyStream(connection, -1)
    elif "content-length" in fields:
        response.raw = BodyStream(connection, int(fields["content-length"]))
    return response, fields.get("location")


def request(
    method: str,
    url: str,
    data: Any = None,
    json: Any = None,
    headers: dict[str, Any] | None = None,
    stream: Any = None,
    auth: tuple[str, str] | None = None,
    timeout: float | None = None,
    parse_headers: Any = True,
) -> Response:
    given = {"Connection": "close"}
    if json is not None:
        from json import dumps

        data = dumps(json)
        given["Content-Type"] = "application/json"
    given.update(headers or {})
    if auth:
        from binascii import b2a_base64

        given["Authorization"] = b"Basic " + b2a_base64(b"%s:%s" % tuple(auth)).strip()
    for _ in range(_MAX_REDIRECTS + 1):
        scheme, authority, target = _split(url)
        host, _, port = authority.partition(":")
        address = socket.getaddrinfo(host, int(port or _PORTS[scheme]), 0, socket.SOCK_STREAM)[0][-1]
        fields = {"Host": host}
        fields.update(given)
        connection = socket.socket()
        try:
            connection.settimeout(timeout)
            connection.connect(address)
            if scheme == "https:":
                from ssl import wrap_socket

                connection = wrap_socket(connection, server_hostname=host)
            _send(connection, f"{method} {target} HTTP/1.1", fields, data)
            response, location = _receive(connection, method != "HEAD", parse_headers)
        except BaseException:
            connection.close()
            raise
        if not location or response.status_code not in (301, 302, 303, 307, 308):
            return response
        response.close()
        url = scheme + "//" + authority + location if location.startswith("/") else location
        given.pop("Host", None)
        if response.status_code < 307:
            method, data = "GET", None
    raise ValueError("too many redirects")


def head(url: str, **options: Any) -> Response:
    return request("HEAD", url, **options)


def get(url: str, **options: Any) -> Response:
    return request("GET", url, **options)


def post(url: str, **options: Any) -> Response:
    return request("POST", url, **options)


def put(url: str, **options: Any) -> Response:
    return request("PUT", url, **options)


def patch(url: str, **options: Any) -> Response:
    return request("PATCH", url, **options)


def delete(url: str, **options: Any) -> Response:
    return request("DELETE", url, **options)
