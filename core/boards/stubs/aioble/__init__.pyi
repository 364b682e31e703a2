"""Bluetooth Low Energy for asyncio."""

from typing import Any

from aioble.central import scan as scan
from aioble.core import GattError as GattError
from aioble.core import config as config
from aioble.core import log_error as log_error
from aioble.core import log_info as log_info
from aioble.core import log_warn as log_warn
from aioble.core import stop as stop
from aioble.device import Device as Device
from aioble.device import DeviceDisconnectedError as DeviceDisconnectedError
from aioble.peripheral import advertise as advertise
from aioble.server import BufferedCharacteristic as BufferedCharacteristic
from aioble.server import Characteristic as Characteristic
from aioble.server import Descriptor as Descriptor
from aioble.server import Service as Service
from aioble.server import register_services as register_services

ADDR_PUBLIC: int = 0
ADDR_RANDOM: int = 1
"""A kind of address."""

central: Any
client: Any
core: Any
device: Any
l2cap: Any
peripheral: Any
security: Any
server: Any
"""A part of this package."""
