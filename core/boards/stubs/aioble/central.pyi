"""Finding other devices."""

from typing import Any, Iterator, Self

from aioble.device import Device as Device

class ScanResult:
    """What one device advertised."""
    def __init__(self, device: Device) -> None: ...
    device: Device
    """Who advertised."""

    rssi: int
    """The strength of the signal, in dBm."""

    connectable: bool
    """Whether it takes connections."""

    adv_data: Any
    resp_data: Any
    """The raw advertisement, or the answer to a scan."""

    def name(self) -> str | None:
        """The name that it gave."""
    def services(self) -> Iterator[Any]:
        """The ids of the services that it named."""
    def manufacturer(self, filter: int | None = None) -> Iterator[tuple]:
        """Each maker's id, with its data."""

class scan:
    """Listens for advertisements. Use `async with`, then `async for`."""
    def __init__(
        self,
        duration_ms: int,
        interval_us: int | None = None,
        window_us: int | None = None,
        active: bool = False,
    ) -> None: ...
    async def cancel(self) -> None:
        """Stops early."""
    async def __aenter__(self) -> Self: ...
    async def __aexit__(self, *args) -> None: ...
    def __aiter__(self) -> Self: ...
    async def __anext__(self) -> ScanResult: ...
