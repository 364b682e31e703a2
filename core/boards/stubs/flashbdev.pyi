"""The flash that holds the file system."""

from typing import Any

bdev: Any
"""The block device, or `None` if there is no room for one."""

# only: esp8266
size: int
"""The bytes of flash."""

# only: esp8266
FlashBdev: Any
"""The class of `bdev`."""
