"""Being found by other devices."""

from aioble.device import DeviceConnection as DeviceConnection

async def advertise(
    interval_us: int,
    adv_data=None,
    resp_data=None,
    connectable: bool = True,
    limited_disc: bool = False,
    br_edr: bool = False,
    name=None,
    services=None,
    appearance: int = 0,
    manufacturer=None,
    timeout_ms: int | None = None,
) -> DeviceConnection:
    """Advertises until a device connects."""
