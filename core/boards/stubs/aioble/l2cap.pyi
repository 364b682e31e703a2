"""Streams of bytes over a connection."""

from typing import Self

class L2CAPDisconnectedError(Exception):
    """Raised when a channel closes during an operation."""

class L2CAPConnectionError(Exception):
    """Raised when a channel cannot be opened."""

class L2CAPChannel:
    """An open channel."""
    def __init__(self, connection) -> None: ...
    our_mtu: int
    peer_mtu: int
    """The largest packet that each end takes."""

    def available(self) -> bool:
        """Whether data is waiting."""
    async def recvinto(self, buf, timeout_ms: int | None = None) -> int:
        """Receives into a buffer, and returns the count."""
    async def send(self, buf, timeout_ms: int | None = None, chunk_size: int | None = None) -> None:
        """Sends bytes."""
    async def flush(self, timeout_ms: int | None = None) -> None:
        """Waits until more can be sent."""
    async def disconnect(self, timeout_ms: int | None = 1000) -> None:
        """Closes the channel."""
    async def disconnected(self, timeout_ms: int | None = 1000) -> None:
        """Waits for the channel to close."""
    async def __aenter__(self) -> Self: ...
    async def __aexit__(self, *args) -> None: ...

async def accept(connection, psm: int, mtu: int, timeout_ms: int | None) -> L2CAPChannel:
    """Waits for the other end to open a channel."""

async def connect(connection, psm: int, mtu: int, timeout_ms: int | None) -> L2CAPChannel:
    """Opens a channel."""
