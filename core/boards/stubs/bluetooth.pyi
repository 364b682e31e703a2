"""Bluetooth Low Energy, at a low level. `aioble` is easier."""

from typing import Any, Callable

FLAG_READ: int = 2
FLAG_WRITE_NO_RESPONSE: int = 4
FLAG_WRITE: int = 8
FLAG_NOTIFY: int = 16
FLAG_INDICATE: int = 32
"""Something that a characteristic allows."""

class UUID:
    """The id of a service or a characteristic: a 16-bit number, or 128 bits as text or bytes."""
    def __init__(self, value, /) -> None: ...

class BLE:
    """The Bluetooth radio."""
    def __init__(self) -> None: ...
    def active(self, state=..., /) -> bool:
        """Whether the radio is on. With an argument, turns it on or off."""
    def config(self, name: str = ..., /, **settings) -> Any:
        """Reads one setting, such as `"mac"`, or changes some."""
    def irq(self, handler: Callable[[int, Any], Any] | None, /) -> None:
        """Has `handler(event, data)` called. Copy any buffer in `data` that must last."""
    def gap_advertise(
        self, interval_us: int | None = ..., adv_data=None, *, resp_data=None, connectable: bool = True
    ) -> None:
        """Starts advertising. An interval of `None` stops it."""
    def gap_scan(
        self,
        duration_ms: int | None = 0,
        interval_us: int = ...,
        window_us: int = ...,
        active: bool = False,
        /,
    ) -> None:
        """Starts listening for advertisements. A duration of `None` stops it."""
    def gap_connect(
        self,
        addr_type: int | None,
        addr=...,
        scan_ms: int = 2000,
        min_interval_us: int | None = None,
        max_interval_us: int | None = None,
        /,
    ) -> None:
        """Starts to connect to a peripheral. `None` gives up."""
    def gap_disconnect(self, connection: int, /) -> bool:
        """Ends a connection. False if there was none."""
    def gap_pair(self, connection: int, /) -> None:
        """Starts pairing."""
    def gap_passkey(self, connection: int, action: int, passkey: int, /) -> None:
        """Answers a request for a passkey."""
    def gatts_register_services(self, services, /) -> tuple:
        """Replaces the services on offer, and gives the handles of their values."""
    def gatts_read(self, handle: int, /) -> bytes:
        """A local value."""
    def gatts_write(self, handle: int, data, send_update: bool = False, /) -> None:
        """Sets a local value, and tells subscribers if asked to."""
    def gatts_notify(self, connection: int, handle: int, data=None, /) -> None:
        """Sends a value to a client."""
    def gatts_indicate(self, connection: int, handle: int, data=None, /) -> None:
        """Sends a value to a client, which must acknowledge it."""
    def gatts_set_buffer(self, handle: int, size: int, append: bool = False, /) -> None:
        """Sets how many bytes a local value holds."""
    def gattc_discover_services(self, connection: int, uuid=None, /) -> None:
        """Asks a server for its services."""
    def gattc_discover_characteristics(self, connection: int, start: int, end: int, uuid=None, /) -> None:
        """Asks a server for the characteristics in a range of handles."""
    def gattc_discover_descriptors(self, connection: int, start: int, end: int, /) -> None:
        """Asks a server for the descriptors in a range of handles."""
    def gattc_read(self, connection: int, handle: int, /) -> None:
        """Asks a server for a value. It comes as an event."""
    def gattc_write(self, connection: int, handle: int, data, mode: int = 0, /) -> None:
        """Sends a value to a server. Mode 1 asks for an acknowledgement."""
    def gattc_exchange_mtu(self, connection: int, /) -> None:
        """Agrees on the size of packets."""
    # only: cyw43
    def l2cap_listen(self, psm: int, mtu: int, /) -> Any:
        """Starts taking channels."""
    # only: cyw43
    def l2cap_connect(self, connection: int, psm: int, mtu: int, /) -> None:
        """Opens a channel."""
    # only: cyw43
    def l2cap_disconnect(self, connection: int, channel: int, /) -> None:
        """Closes a channel."""
    # only: cyw43
    def l2cap_send(self, connection: int, channel: int, data, /) -> bool:
        """Sends on a channel, and tells whether there is room for more."""
    # only: cyw43
    def l2cap_recvinto(self, connection: int, channel: int, buffer, /) -> int:
        """Receives from a channel, and returns the count of bytes."""
