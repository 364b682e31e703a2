"""Short messages between Espressif chips, with no access point."""

from typing import Any, Callable, Self

from _espnow import *

class ESPNow(ESPNowBase):
    """The ESP-NOW link. A Wi-Fi interface must be active."""
    def __init__(self) -> None: ...
    def recv(self, timeout_ms: int | None = None) -> Any:
        """The next address and message, or two `None`s after a timeout."""
    def irecv(self, timeout_ms: int | None = None) -> Any:
        """As `recv`, without allocating: the buffers are used again."""
    # only: esp32
    def irq(self, callback: Callable[[Self], Any] | None) -> None:
        """Has `callback(link)` called when a message arrives."""
    # only: esp8266
    def any(self) -> bool:
        """Whether a message is waiting."""
    def __iter__(self) -> Self: ...
    def __next__(self) -> Any: ...
