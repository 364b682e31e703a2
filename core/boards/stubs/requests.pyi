"""HTTP requests. Each call blocks until the answer starts."""

from typing import Any, Self

socket: Any
"""A module that this one imports."""

class BodyStream:
    """The body of an answer of known length."""
    def __init__(self, sock, remaining: int) -> None: ...
    def read(self, n: int = -1) -> bytes:
        """Reads up to `n` bytes, or the rest."""
    def readinto(self, buf) -> int:
        """Reads into a buffer, and returns the count."""
    def close(self) -> None:
        """Closes the socket."""

class Response:
    """A server's answer. Close it, or its socket stays in use."""
    def __init__(self, f) -> None: ...
    status_code: int
    """The status, such as 200."""

    reason: Any
    """The words after the status."""

    headers: dict[str, str]
    """The answer's headers."""

    encoding: str
    """How `text` decodes the body."""

    raw: Any
    """The body as a stream, for one too large for the heap."""

    @property
    def content(self) -> bytes:
        """The whole body."""
    @property
    def text(self) -> str:
        """The whole body, as text."""
    def json(self) -> Any:
        """The value of the body, read as JSON."""
    def close(self) -> None:
        """Lets the socket go."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *args) -> None: ...

def request(
    method: str,
    url: str,
    data=None,
    json=None,
    headers: dict | None = None,
    stream=None,
    auth=None,
    timeout: float | None = None,
    parse_headers=True,
) -> Response:
    """Sends a request by any method. It takes no `params`."""

def get(
    url: str,
    *,
    data=None,
    json=None,
    headers: dict | None = None,
    stream=None,
    auth=None,
    timeout: float | None = None,
    parse_headers=True,
) -> Response:
    """Fetches a resource."""

def head(
    url: str,
    *,
    data=None,
    json=None,
    headers: dict | None = None,
    stream=None,
    auth=None,
    timeout: float | None = None,
    parse_headers=True,
) -> Response:
    """Fetches only a resource's headers."""

def post(
    url: str,
    *,
    data=None,
    json=None,
    headers: dict | None = None,
    stream=None,
    auth=None,
    timeout: float | None = None,
    parse_headers=True,
) -> Response:
    """Sends data to a resource."""

def put(
    url: str,
    *,
    data=None,
    json=None,
    headers: dict | None = None,
    stream=None,
    auth=None,
    timeout: float | None = None,
    parse_headers=True,
) -> Response:
    """Replaces a resource."""

def patch(
    url: str,
    *,
    data=None,
    json=None,
    headers: dict | None = None,
    stream=None,
    auth=None,
    timeout: float | None = None,
    parse_headers=True,
) -> Response:
    """Changes a part of a resource."""

def delete(
    url: str,
    *,
    data=None,
    json=None,
    headers: dict | None = None,
    stream=None,
    auth=None,
    timeout: float | None = None,
    parse_headers=True,
) -> Response:
    """Removes a resource."""
