"""WebSocket framing, after the handshake is done."""

class websocket:
    """A stream of frames over a socket."""
    def __init__(self, sock, blocking_writes: bool = False, /) -> None: ...
    def read(self, size: int = -1, /) -> bytes:
        """Reads the contents of frames."""
    def readinto(self, buffer, size: int = ..., /) -> int:
        """Reads into a buffer, and returns the count."""
    def readline(self, size: int = -1, /) -> bytes:
        """Reads a line."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Sends one frame."""
    def ioctl(self, request: int, argument=..., /) -> int:
        """Reads or sets the kind of frame."""
    def close(self) -> None:
        """Closes the socket."""
