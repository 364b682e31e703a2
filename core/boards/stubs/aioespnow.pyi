"""ESP-NOW for asyncio."""

from typing import Any, Self

from espnow import ESPNow

class AIOESPNow(ESPNow):
    """The ESP-NOW link, with calls to await."""
    async def arecv(self) -> Any:
        """The next address and message."""
    async def airecv(self) -> Any:
        """As `arecv`, without allocating: the buffers are used again."""
    async def asend(self, mac, msg=None, sync: bool | None = None) -> bool:
        """Sends when there is room."""
    def __aiter__(self) -> Self: ...
    async def __anext__(self) -> Any: ...
