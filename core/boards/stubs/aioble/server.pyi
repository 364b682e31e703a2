"""Offering values to other devices."""

from typing import Any

class Service:
    """A group of characteristics."""
    def __init__(self, uuid) -> None: ...
    uuid: Any
    """Its id."""

    characteristics: list
    """What it holds."""

class BaseCharacteristic:
    """The methods that characteristics and descriptors share."""

    uuid: Any
    flags: Any
    """Its id, and what it allows."""

    _value_handle: Any
    """The radio's number for the value."""

    def read(self) -> bytes:
        """The value."""
    def write(self, data, send_update: bool = False) -> None:
        """Sets the value, and tells subscribers if asked to."""
    async def written(self, timeout_ms: int | None = None) -> Any:
        """Waits for a client to write. Gives its connection, and with `capture` the data too."""
    def on_read(self, connection) -> int:
        """Override it to act before a client reads."""

class Characteristic(BaseCharacteristic):
    """A value that clients can read, write or follow."""
    def __init__(
        self,
        service: Service,
        uuid,
        read=False,
        write=False,
        write_no_response=False,
        notify=False,
        indicate=False,
        initial=None,
        capture=False,
    ) -> None: ...
    descriptors: list
    """Its descriptors."""

    def notify(self, connection, data=None) -> None:
        """Sends the value to a client."""
    async def indicate(self, connection, data=None, timeout_ms: int | None = 1000) -> None:
        """Sends the value to a client, and waits for it to acknowledge."""

class BufferedCharacteristic(Characteristic):
    """A characteristic with room for `max_len` bytes."""
    def __init__(self, *args, max_len: int = 20, append: bool = False, **kwargs) -> None: ...

class Descriptor(BaseCharacteristic):
    """A value that describes a characteristic."""
    def __init__(
        self, characteristic: Characteristic, uuid, read=False, write=False, initial=None
    ) -> None: ...

def register_services(*services: Service) -> None:
    """Replaces the services on offer."""
