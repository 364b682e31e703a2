"""The radio that all of `aioble` shares."""

from typing import Any

from bluetooth import BLE

ble: BLE
"""The radio."""

log_level: int
"""How much is printed, from 0 to 3."""

class GattError(Exception):
    """Raised when the other device refuses an operation."""
    def __init__(self, status: int) -> None: ...

def config(*args, **kwargs) -> Any:
    """Turns the radio on, and reads or changes its settings."""

def ensure_active() -> None:
    """Turns the radio on."""

def stop() -> None:
    """Turns the radio off."""

def register_irq_handler(irq, shutdown) -> None:
    """Adds functions to call on each event, and on `stop`."""

def ble_irq(event: int, data) -> Any:
    """Passes an event to each handler."""

def log_error(*args) -> None:
    """Prints, from log level 1."""

def log_warn(*args) -> None:
    """Prints, from log level 2."""

def log_info(*args) -> None:
    """Prints, from log level 3."""
