"""Low-level functions of Espressif's chips."""

from typing import Any

def osdebug(
    uart: int | None,
    # only: esp32
    level: int = ...,
    /,
) -> None:
    """Sends the system's log to a UART. `None` silences it."""

def flash_read(offset: int, buffer_or_size, /) -> Any:
    """Reads raw flash."""

def flash_write(offset: int, data, /) -> None:
    """Writes raw flash, which must be erased first."""

def flash_erase(sector: int, /) -> None:
    """Erases 4 KB of flash."""

def flash_size() -> int:
    """The bytes of flash."""

def flash_user_start() -> int:
    """Where the flash after the firmware begins."""

# only: esp32
LOG_NONE: int
LOG_ERROR: int
LOG_WARNING: int
LOG_INFO: int
LOG_DEBUG: int
LOG_VERBOSE: int
"""How much the system logs, for `osdebug`."""

# only: esp32
def gpio_matrix_in(pin: int, signal: int, invert: bool, /) -> None:
    """Wires a pin to a peripheral's input."""

# only: esp32
def gpio_matrix_out(pin: int, signal: int, invert: bool, invert_enable: bool, /) -> None:
    """Wires a peripheral's output to a pin."""

# only: esp8266
SLEEP_NONE: int
SLEEP_LIGHT: int
SLEEP_MODEM: int
"""How the chip saves power when idle."""

# only: esp8266
def sleep_type(kind: int = ..., /) -> Any:
    """Reads or sets how the chip saves power when idle."""

# only: esp8266
def deepsleep(us: int = 0, option: int = ..., /) -> None:
    """Sleeps on the least power. Waking needs GPIO16 wired to reset."""

# only: esp8266
def flash_id() -> int:
    """The maker and model of the flash chip."""

# only: esp8266
def apa102_write(clock, data, buffer, /) -> None:
    """Sends colours to a strip of APA102 LEDs."""

# only: esp8266
def freemem() -> int:
    """The free bytes of the system's own heap."""

# only: esp8266
def meminfo() -> None:
    """Prints the layout of memory."""

# only: esp8266
def check_fw() -> bool:
    """Whether the firmware's checksum is right."""

# only: esp8266
def malloc(size: int, /) -> int:
    """Takes memory from the system's heap, and returns its address."""

# only: esp8266
def free(address: int, /) -> None:
    """Gives back memory from `malloc`."""

# only: esp8266
def esf_free_bufs(kind: int, /) -> int:
    """How many Wi-Fi buffers of a kind are free."""

# only: esp8266
def set_native_code_location(start: int | None, size: int | None, /) -> None:
    """Chooses a range of flash for native code."""
