"""Other devices, and connections to them."""

from typing import Any, Self

class DeviceDisconnectedError(Exception):
    """Raised when a connection ends during an operation."""

class DeviceTimeout:
    """Limits a `with` block by time, and by the life of a connection."""
    def __init__(self, connection, timeout_ms: int | None) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *args) -> None: ...

class Device:
    """Another device, by its address."""
    def __init__(self, addr_type: int, addr) -> None: ...
    addr_type: int
    """Whether the address is public or random."""

    addr: bytes
    """The six bytes of the address."""

    def addr_hex(self) -> str:
        """The address as text."""
    async def connect(
        self,
        timeout_ms: int | None = 10000,
        scan_duration_ms=None,
        min_conn_interval_us=None,
        max_conn_interval_us=None,
    ) -> DeviceConnection:
        """Connects to it."""

class DeviceConnection:
    """A connection. `async with` ends it afterwards."""
    def __init__(self, device: Device) -> None: ...
    device: Device
    """The other end."""

    encrypted: Any
    authenticated: Any
    bonded: Any
    key_size: Any
    """A result of pairing."""

    mtu: Any
    """The agreed size of packets, or `None`."""

    _conn_handle: Any
    """The radio's number for the connection."""

    def is_connected(self) -> bool:
        """Whether it is still up."""
    def timeout(self, timeout_ms: int | None) -> DeviceTimeout:
        """A limit for a `with` block."""
    def services(self, uuid=None, timeout_ms: int | None = 2000) -> Any:
        """The other end's services, for `async for`."""
    async def service(self, uuid, timeout_ms: int | None = 2000) -> Any:
        """One of the other end's services, or `None`."""
    async def disconnect(self, timeout_ms: int | None = 2000) -> None:
        """Ends the connection."""
    async def disconnected(self, timeout_ms: int | None = None, disconnect: bool = False) -> None:
        """Waits for the connection to end."""
    async def device_task(self) -> None:
        """Tidies up when the connection ends."""
    async def pair(self, *args, **kwargs) -> None:
        """Pairs with the other end."""
    async def exchange_mtu(self, mtu: int | None = None, timeout_ms: int | None = 1000) -> int:
        """Agrees on the size of packets."""
    async def l2cap_accept(self, psm: int, mtu: int, timeout_ms: int | None = None) -> Any:
        """Waits for the other end to open a channel."""
    async def l2cap_connect(self, psm: int, mtu: int, timeout_ms: int | None = 1000) -> Any:
        """Opens a channel."""
    async def __aenter__(self) -> Self: ...
    async def __aexit__(self, *args) -> None: ...
