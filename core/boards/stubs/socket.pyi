"""Network connections."""

from typing import Any

AF_INET: int
AF_INET6: int
"""A family of addresses: IPv4 or IPv6."""

# only: unix
AF_UNIX: int
"""The family whose addresses are paths on this host."""

SOCK_STREAM: int
SOCK_DGRAM: int
SOCK_RAW: int
"""A kind of socket: TCP, UDP, or bare packets."""

SOL_SOCKET: int
"""The level of the `SO_` options."""

SO_REUSEADDR: int
"""The option to listen on a port that was in use a moment ago."""

SO_BROADCAST: int
"""The option to send to every host on the network."""

# only: unix stm32
SO_KEEPALIVE: int
"""The option to probe a quiet connection."""

# only: unix
SO_ERROR: int
SO_LINGER: int
"""An option of the host: the pending error, or waiting on close."""

# only: stm32
SO_SNDTIMEO: int
SO_RCVTIMEO: int
"""The option that limits how long sending, or receiving, waits."""

# only: esp32
SO_BINDTODEVICE: int
"""The option to use only one interface."""

# only: wlan
IPPROTO_IP: int
IPPROTO_TCP: int
"""A protocol, and the level of its options."""

# only: esp32
IPPROTO_UDP: int
"""The UDP protocol."""

# only: wlan
TCP_NODELAY: int
"""The option to send small writes at once."""

# not: stm32
IP_ADD_MEMBERSHIP: int
"""The option to join a multicast group."""

# not: stm32 esp32
IP_DROP_MEMBERSHIP: int
"""The option to leave a multicast group."""

# not: stm32
MSG_PEEK: int
MSG_DONTWAIT: int
"""A flag for receiving: leave the data queued, or do not wait."""

# only: unix
MSG_DONTROUTE: int
"""A flag for sending: stay on the local network."""

def getaddrinfo(host, port, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0, /) -> list[tuple]:
    """Looks a host up. The last item of each result is the address to use."""

# only: unix
def inet_pton(family: int, text: str, /) -> bytes:
    """A numeric address as bytes."""

# only: unix
def inet_ntop(family: int, packed, /) -> str:
    """An address in bytes, as text."""

# only: unix
def sockaddr(address, /) -> tuple:
    """The family, host and port inside an address."""

# only: cyw43 esp8266
def reset() -> None:
    """Restarts the network stack's state."""

# only: cyw43 esp8266
def callback() -> None:
    """Lets the network stack do pending work."""

# only: cyw43 esp8266
def print_pcbs() -> None:
    """Prints the stack's connections, in a debug build."""

class socket:
    """One end of a connection. It is a stream too, but cannot be used in `with`."""
    def __init__(self, family: int = ..., type: int = ..., proto: int = ..., /) -> None: ...
    def bind(self, address, /) -> None:
        """Takes a local address and port."""
    def listen(self, backlog: int = ..., /) -> None:
        """Starts taking connections."""
    def accept(self) -> tuple[socket, Any]:
        """Waits for a connection, and gives its socket and address."""
    def connect(self, address, /) -> None:
        """Connects to an address from `getaddrinfo`."""
    def send(
        self,
        data,
        # only: unix
        flags: int = 0,
        /,
    ) -> int:
        """Sends some of the bytes, and returns how many."""
    def sendall(self, data, /) -> None:
        """Sends all of the bytes."""
    # not: unix
    def sendto(self, data, address, /) -> int:
        """Sends a datagram."""
    # only: unix
    def sendto(self, data, flags_or_address, address=..., /) -> int:
        """Sends a datagram."""
    def recv(
        self,
        size: int,
        # not: stm32
        flags: int = 0,
        /,
    ) -> bytes:
        """Up to `size` bytes. None at all means that the other end has closed."""
    def recvfrom(
        self,
        size: int,
        # not: stm32
        flags: int = 0,
        /,
    ) -> tuple[bytes, Any]:
        """A datagram, and where it came from."""
    def setsockopt(self, level: int, option: int, value, /) -> None:
        """Sets an option."""
    def settimeout(self, seconds: float | None, /) -> None:
        """Limits how long calls wait before they raise `OSError`."""
    def setblocking(self, waits: bool, /) -> None:
        """Chooses whether calls wait at all."""
    def makefile(self, mode: str = "rb", buffering: int = 0, /) -> socket:
        """A stream on the same connection. On a board, the socket itself."""
    # only: esp32 unix
    def fileno(self) -> int:
        """The system's number for the socket."""
    def read(self, size: int = -1, /) -> bytes:
        """Reads `size` bytes, or until the other end closes."""
    def readinto(self, buffer, size: int = ..., /) -> int:
        """Reads into a buffer, and returns the count."""
    def readline(self, size: int = -1, /) -> bytes:
        """Reads a line with its line break."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Sends bytes, and returns the count."""
    def close(self) -> None:
        """Ends the connection."""
