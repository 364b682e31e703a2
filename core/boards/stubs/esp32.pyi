"""What only the ESP32 chips have."""

from typing import Any, Callable, Self

from machine import _Irq

HEAP_DATA: int
HEAP_EXEC: int
"""A kind of memory, for `idf_heap_info`."""

WAKEUP_ALL_LOW: bool
WAKEUP_ANY_HIGH: bool
"""The levels of pins that wake the board."""

def idf_heap_info(kind: int, /) -> list[tuple]:
    """The size, free bytes, largest free run and low mark of each system heap."""

# only: esp32-original
def raw_temperature() -> int:
    """The chip's temperature, in degrees Fahrenheit."""

# only: esp32s3 esp32c3
def mcu_temperature() -> int:
    """The chip's temperature, in degrees Celsius."""

def gpio_deep_sleep_hold(enable: bool, /) -> None:
    """Keeps the pins that have `hold=True` as they are through a deep sleep."""

def wake_on_gpio(pins=..., level=...) -> None:
    """Chooses pins whose level ends a sleep."""

# only: esp32-original esp32s3
def wake_on_ext0(pin=..., level=...) -> None:
    """Chooses one RTC pin whose level ends a sleep."""

# only: esp32-original esp32s3
def wake_on_ext1(pins=..., level=...) -> None:
    """Chooses RTC pins whose levels end a sleep."""

# only: esp32-original esp32s3
def wake_on_touch(wake: bool, /) -> None:
    """Chooses whether a touch ends a sleep."""

# only: esp32-original esp32s3
def wake_on_ulp(wake: bool, /) -> None:
    """Chooses whether the low-power processor can end a sleep."""

class NVS:
    """A namespace of small values in flash, outside the file system."""
    def __init__(self, namespace: str, /) -> None: ...
    def get_i32(self, key: str, /) -> int:
        """A stored integer. Raises `OSError` if there is none."""
    def set_i32(self, key: str, value: int, /) -> None:
        """Stores an integer."""
    def get_blob(self, key: str, buffer, /) -> int:
        """Reads stored bytes into a buffer, and returns the count."""
    def set_blob(self, key: str, data, /) -> None:
        """Stores bytes."""
    def erase_key(self, key: str, /) -> None:
        """Removes a value."""
    def commit(self) -> None:
        """Makes the changes last."""

class Partition:
    """A region of the flash, as a block device."""
    def __init__(self, id, block_size: int = 4096, /) -> None: ...
    BOOT: int
    RUNNING: int
    """The partition that will start next, or the one that runs now."""

    TYPE_APP: int
    TYPE_DATA: int
    """A kind of partition: firmware, or data."""

    @staticmethod
    def find(
        type: int = ..., subtype: int = 255, label: str | None = None, block_size: int = 4096
    ) -> list[Partition]:
        """The partitions that match."""
    @classmethod
    def mark_app_valid_cancel_rollback(cls) -> None:
        """Keeps the running firmware after an update."""
    def info(self) -> tuple:
        """Its type, subtype, address, size, label and whether it is encrypted."""
    def readblocks(self, block: int, buffer, offset: int = 0, /) -> None:
        """Fills a buffer, starting at a block."""
    def writeblocks(self, block: int, data, offset: int = ..., /) -> None:
        """Writes to the flash. Without an offset, erases first."""
    def ioctl(self, operation: int, argument, /) -> Any:
        """Answers a file system's questions, such as how many blocks there are."""
    def set_boot(self) -> None:
        """Has the board start from this partition next."""
    def get_next_update(self) -> Partition:
        """The partition that the next update should go to."""

class RMT:
    """Sends trains of exactly timed pulses."""
    def __init__(
        self,
        id: int = ...,
        *,
        pin,
        resolution_hz: int = ...,
        clock_div: int = ...,
        idle_level: bool = False,
        tx_carrier=None,
        num_symbols: int = ...,
    ) -> None: ...
    PULSE_MAX: int
    """The longest pulse, in ticks."""

    def write_pulses(self, durations, levels=True, /) -> None:
        """Starts to send pulses."""
    def wait_done(self, *, timeout: int = 0) -> bool:
        """Whether sending has finished, after waiting up to `timeout` milliseconds."""
    def active(self, state=..., /) -> bool:
        """Whether it is sending. A false argument stops it."""
    def loop(self, repeat: bool, /) -> None:
        """Chooses whether the next train repeats for ever."""
    def loop_count(self, count: int, /) -> None:
        """Chooses how often the next train repeats."""
    def clock_div(self) -> int:
        """What the clock is divided by."""
    def deinit(self) -> None:
        """Gives the channel back."""
    @staticmethod
    def source_freq() -> int:
        """The clock before division, in hertz."""
    @staticmethod
    def bitstream_rmt(use=..., /) -> bool:
        """Reads or sets whether `machine.bitstream` uses this hardware."""
    @staticmethod
    def bitstream_channel(channel=..., /) -> Any:
        """The old form of `bitstream_rmt`."""

# only: esp32-original esp32s3
class PCNT:
    """Counts pulses in hardware."""
    def __init__(
        self,
        id: int,
        /,
        *,
        channel: int = ...,
        pin=...,
        rising: int = ...,
        falling: int = ...,
        mode_pin=...,
        mode_low: int = ...,
        mode_high: int = ...,
        min: int = ...,
        max: int = ...,
        filter: int = ...,
        threshold0: int = ...,
        threshold1: int = ...,
        value: int = ...,
    ) -> None: ...
    IGNORE: int
    INCREMENT: int
    DECREMENT: int
    """What an edge does to the count."""

    NORMAL: int
    REVERSE: int
    HOLD: int
    """What the mode pin's level does to counting."""

    IRQ_ZERO: int
    IRQ_THRESHOLD0: int
    IRQ_THRESHOLD1: int
    IRQ_MIN: int
    IRQ_MAX: int
    """The event of the count reaching that value."""

    def init(
        self,
        *,
        channel: int = ...,
        pin=...,
        rising: int = ...,
        falling: int = ...,
        mode_pin=...,
        mode_low: int = ...,
        mode_high: int = ...,
        min: int = ...,
        max: int = ...,
        filter: int = ...,
        threshold0: int = ...,
        threshold1: int = ...,
        value: int = ...,
    ) -> None:
        """Changes settings."""
    def value(self, value: int = ..., /) -> int:
        """The count. An argument of 0 also clears it."""
    def irq(self, handler: Callable[[Self], Any] | None = None, trigger: int = ...) -> _Irq:
        """Has `handler(counter)` called on the events in `trigger`."""
    def start(self) -> None:
        """Starts counting."""
    def stop(self) -> None:
        """Pauses counting."""
    def deinit(self) -> None:
        """Gives the unit back."""

# only: esp32-original esp32s3
class ULP:
    """The low-power processor, which can run during a deep sleep."""
    def __init__(self) -> None: ...
    RESERVE_MEM: int
    """The bytes of memory that it has."""

    def set_wakeup_period(self, index: int, us: int, /) -> None:
        """Sets how often its program starts."""
    def load_binary(self, address: int, program, /) -> None:
        """Loads a program."""
    def run(self, entry: int, /) -> None:
        """Starts the program."""
