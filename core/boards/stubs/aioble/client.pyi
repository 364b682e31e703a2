"""Using another device's values."""

from typing import Any, Self

class ClientDiscover:
    """The results of a discovery, for `async for`."""
    def __init__(self, *args) -> None: ...
    def __aiter__(self) -> Self: ...
    async def __anext__(self) -> Any: ...

class ClientService:
    """A service of the other device."""
    def __init__(self, connection, start_handle: int, end_handle: int, uuid) -> None: ...
    connection: Any
    uuid: Any
    """The connection, and the service's id."""

    async def characteristic(self, uuid, timeout_ms: int | None = 2000) -> ClientCharacteristic | None:
        """One of its characteristics."""
    def characteristics(self, uuid=None, timeout_ms: int | None = 2000) -> ClientDiscover:
        """Its characteristics, for `async for`."""

class BaseClientCharacteristic:
    """The methods that remote characteristics and descriptors share."""
    def __init__(self, value_handle: int, properties: int, uuid) -> None: ...
    uuid: Any
    properties: Any
    """Its id, and what it allows."""

    async def read(self, timeout_ms: int | None = 1000) -> bytes:
        """Fetches the value."""
    async def write(self, data, response: bool | None = None, timeout_ms: int | None = 1000) -> None:
        """Sends a value."""

class ClientCharacteristic(BaseClientCharacteristic):
    """A characteristic of the other device."""
    def __init__(
        self, service: ClientService, end_handle: int, value_handle: int, properties: int, uuid
    ) -> None: ...
    service: Any
    connection: Any
    """What it belongs to."""

    async def descriptor(self, uuid, timeout_ms: int | None = 2000) -> ClientDescriptor | None:
        """One of its descriptors."""
    def descriptors(self, timeout_ms: int | None = 2000) -> ClientDiscover:
        """Its descriptors, for `async for`."""
    async def subscribe(self, notify: bool = True, indicate: bool = False) -> None:
        """Asks to be told of changes."""
    async def notified(self, timeout_ms: int | None = None) -> bytes:
        """Waits for a notification."""
    async def indicated(self, timeout_ms: int | None = None) -> bytes:
        """Waits for an indication."""

class ClientDescriptor(BaseClientCharacteristic):
    """A descriptor of the other device."""
    def __init__(self, characteristic: ClientCharacteristic, dsc_handle: int, uuid) -> None: ...
    characteristic: ClientCharacteristic
    """What it describes."""
