"""The pyboard's own hardware."""

from typing import Any, Callable, NoReturn, Self, overload

from machine import _Irq
from machine import _SPI
from machine import RTC as RTC
from machine import UART as UART
from machine import Pin as Pin
from machine import bootloader as bootloader
from machine import disable_irq as disable_irq
from machine import enable_irq as enable_irq
from machine import freq as freq
from machine import info as info
from machine import rng as rng
from machine import unique_id as unique_id
from network import country as country
from os import sync as sync
from time import _Ticks
from vfs import mount as mount

def delay(ms: int, /) -> None:
    """Waits for some milliseconds. No asyncio task runs meanwhile."""

def udelay(us: int, /) -> None:
    """Waits for some microseconds."""

def millis() -> _Ticks:
    """A count of milliseconds that wraps round. Use it with `elapsed_millis`."""

def micros() -> _Ticks:
    """A count of microseconds that wraps round. Use it with `elapsed_micros`."""

def elapsed_millis(start: int, /) -> int:
    """The milliseconds since a reading of `millis`."""

def elapsed_micros(start: int, /) -> int:
    """The microseconds since a reading of `micros`."""

def hard_reset() -> NoReturn:
    """Restarts the board, as its reset button would."""

def fault_debug(enable: bool, /) -> None:
    """Chooses whether a processor fault is reported, or resets the board."""

def wfi() -> None:
    """Rests the processor until the next interrupt."""

def stop(ms: int = ..., /) -> None:
    """Sleeps on little power until an interrupt, then carries on."""

def standby(ms: int = ..., /) -> NoReturn:
    """Sleeps on the least power. On waking, the board starts afresh."""

def main(filename: str, /, opt: int = 0) -> None:
    """In `boot.py`, chooses the script to run in place of `main.py`."""

def repl_info(show: bool, /) -> None:
    """Chooses whether the prompt prints time and memory after each line."""

def repl_uart(uart=..., /) -> Any:
    """Reads or sets a UART that also carries the prompt."""

def usb_mode(
    mode: str | None = ..., *, port: int = -1, vid: int = ..., pid: int = -1, msc=(), hid=...
) -> Any:
    """Reads or sets what the board is to a USB host, such as `"VCP+MSC"`."""

hid_mouse: tuple
hid_keyboard: tuple
"""A description of a USB input device, for `usb_mode`."""

def have_cdc() -> bool:
    """The old form of `USB_VCP().isconnected()`."""

def hid(report, /) -> None:
    """The old form of `USB_HID().send()`."""

def pwm(period: int, pulse: int, /) -> None:
    """Sets the servo timer's period and pulse directly."""

def servo(port: int, value: int, /) -> None:
    """Sets a servo's pulse directly."""

class LED:
    """One of the four LEDs: red, green, yellow and blue."""
    def __init__(self, id: int, /) -> None: ...
    def on(self) -> None:
        """Lights it."""
    def off(self) -> None:
        """Puts it out."""
    def toggle(self) -> None:
        """Changes it to the other state."""
    @overload
    def intensity(self) -> int:
        """Reads or sets the brightness, from 0 to 255. Only LEDs 3 and 4 can dim."""
    @overload
    def intensity(self, value: int, /) -> None: ...

class Switch:
    """The USR button."""
    def __init__(self) -> None: ...
    def __call__(self) -> bool: ...
    def value(self) -> bool:
        """Whether it is held down."""
    def callback(self, function: Callable[[], Any] | None, /) -> None:
        """Has `function()` called on a press, in a hard interrupt."""

class ExtInt:
    """Calls `callback(line)` in a hard interrupt when a pin changes."""
    def __init__(self, pin, mode: int, pull: int, callback: Callable[[int], Any] | None) -> None: ...
    IRQ_RISING: int
    IRQ_FALLING: int
    IRQ_RISING_FALLING: int
    """The edges that interrupt."""

    EVT_RISING: int
    EVT_FALLING: int
    EVT_RISING_FALLING: int
    """The edges that wake the processor, with no interrupt."""

    def line(self) -> int:
        """The number of the interrupt line."""
    def enable(self) -> None:
        """Lets it interrupt."""
    def disable(self) -> None:
        """Keeps it from interrupting."""
    def swint(self) -> None:
        """Triggers it from software."""
    @staticmethod
    def regs() -> None:
        """Prints the registers behind it."""

class _TimerChannel:
    """One channel of a timer."""
    def callback(self, function: Callable[[Any], Any] | None, /) -> None:
        """Has `function(timer)` called on the channel's event, by default in a hard interrupt."""
    @overload
    def capture(self) -> int:
        """Reads or sets the count that an input edge caught."""
    @overload
    def capture(self, value: int, /) -> None: ...
    @overload
    def compare(self) -> int:
        """Reads or sets the count at which the output acts."""
    @overload
    def compare(self, value: int, /) -> None: ...
    @overload
    def pulse_width(self) -> int:
        """Reads or sets the pulse, in counts."""
    @overload
    def pulse_width(self, ticks: int, /) -> None: ...
    @overload
    def pulse_width_percent(self) -> float:
        """Reads or sets the pulse, as a part of the period."""
    @overload
    def pulse_width_percent(self, percent: float, /) -> None: ...
    @overload
    def pulse_width_us(self) -> int:
        """Reads or sets the pulse, in microseconds."""
    @overload
    def pulse_width_us(self, us: int, /) -> None: ...
    @overload
    def pulse_width_ns(self) -> int:
        """Reads or sets the pulse, in nanoseconds."""
    @overload
    def pulse_width_ns(self, ns: int, /) -> None: ...

class Timer:
    """A hardware timer. By default its callback runs in a hard interrupt, and cannot allocate."""
    def __init__(
        self,
        id: int,
        /,
        *,
        freq: float = ...,
        prescaler: int = ...,
        period: int = ...,
        tick_hz: int = 1000,
        mode: int = ...,
        div: int = 1,
        callback: Callable[[Timer], Any] | None = None,
        deadtime: int = 0,
        brk: int = ...,
        hard: bool = True,
    ) -> None: ...
    UP: int
    DOWN: int
    CENTER: int
    """The way that it counts."""

    PWM: int
    PWM_INVERTED: int
    """A channel's mode: pulses that are high, or low."""

    OC_TIMING: int
    OC_ACTIVE: int
    OC_INACTIVE: int
    OC_TOGGLE: int
    OC_FORCED_ACTIVE: int
    OC_FORCED_INACTIVE: int
    """A channel's mode: what its pin does when the count matches."""

    IC: int
    """A channel's mode: catch the count on an edge."""

    ENC_A: int
    ENC_B: int
    ENC_AB: int
    """A channel's mode: follow an encoder, by one input or both."""

    HIGH: int
    LOW: int
    RISING: int
    FALLING: int
    BOTH: int
    """A channel's polarity."""

    BRK_OFF: int
    BRK_LOW: int
    BRK_HIGH: int
    """The level of the break input that stops the outputs."""

    def init(
        self,
        *,
        freq: float = ...,
        prescaler: int = ...,
        period: int = ...,
        tick_hz: int = 1000,
        mode: int = ...,
        div: int = 1,
        callback: Callable[[Timer], Any] | None = None,
        deadtime: int = 0,
        brk: int = ...,
        hard: bool = True,
    ) -> None:
        """Starts it, at a frequency or with a prescaler and a period."""
    def deinit(self) -> None:
        """Stops it and its channels."""
    def callback(self, function: Callable[[Timer], Any] | None, /) -> None:
        """Has `function(timer)` called each period, by default in a hard interrupt."""
    def channel(
        self,
        channel: int,
        /,
        mode: int = ...,
        *,
        callback: Callable[[Any], Any] | None = None,
        pin=None,
        pulse_width: int = ...,
        pulse_width_percent: float = ...,
        pulse_width_us: int = ...,
        pulse_width_ns: int = ...,
        compare: int = ...,
        polarity: int = ...,
    ) -> _TimerChannel:
        """One of its channels, set up if a mode is given."""
    @overload
    def counter(self) -> int:
        """Reads or sets the count."""
    @overload
    def counter(self, value: int, /) -> None: ...
    @overload
    def freq(self) -> Any:
        """Reads or sets how many periods there are in a second."""
    @overload
    def freq(self, hz: float, /) -> None: ...
    @overload
    def period(self) -> int:
        """Reads or sets the count at which it starts again."""
    @overload
    def period(self, value: int, /) -> None: ...
    @overload
    def prescaler(self) -> int:
        """Reads or sets one less than what the clock is divided by."""
    @overload
    def prescaler(self, value: int, /) -> None: ...
    def source_freq(self) -> int:
        """The clock before division, in hertz."""

class ADC:
    """Measures the voltage on a pin."""
    def __init__(self, pin, /) -> None: ...
    def read(self) -> int:
        """One reading, from 0 to 4095."""
    def read_timed(self, buffer, timer, /) -> int:
        """Fills a buffer with readings, at a timer's pace."""
    @staticmethod
    def read_timed_multi(adcs, buffers, timer, /) -> bool:
        """Fills a buffer for each input, and tells whether it kept pace."""

class ADCAll:
    """Makes every pin in `mask` an analogue input, and reads the chip's own channels."""
    def __init__(self, resolution: int, mask: int = ..., /) -> None: ...
    def read_channel(self, channel: int, /) -> int:
        """One reading."""
    def read_core_temp(self) -> float:
        """The chip's temperature, in degrees Celsius."""
    def read_core_vbat(self) -> float:
        """The backup battery's voltage."""
    def read_core_vref(self) -> float:
        """The voltage of the chip's reference."""
    def read_vref(self) -> float:
        """The supply voltage, worked out from the reference."""

class DAC:
    """Puts a voltage on X5 or X6."""
    def __init__(self, port, /, bits: int = 8, *, buffering: bool | None = None) -> None: ...
    NORMAL: int
    CIRCULAR: int
    """Whether `write_timed` plays once, or round and round."""

    def init(self, bits: int = 8, *, buffering: bool | None = None) -> None:
        """Sets it up again, with 8 or 12 bits."""
    def deinit(self) -> None:
        """Frees the pin."""
    def write(self, value: int, /) -> None:
        """Sets the voltage."""
    def write_timed(self, data, freq, *, mode: int = ...) -> None:
        """Plays samples in the background."""
    def noise(self, freq: int, /) -> None:
        """Makes noise."""
    def triangle(self, freq: int, /) -> None:
        """Makes a triangle wave."""

class I2C:
    """A two-wire bus, with the pyboard's older methods."""
    def __init__(
        self,
        bus,
        /,
        mode: int = ...,
        *,
        addr: int = 0x12,
        baudrate: int = 400000,
        gencall: bool = False,
        dma: bool = False,
    ) -> None: ...
    CONTROLLER: int
    PERIPHERAL: int
    MASTER: int
    SLAVE: int
    """The board's part on the bus. The last two are old names."""

    def init(
        self,
        mode: int = ...,
        *,
        addr: int = 0x12,
        baudrate: int = 400000,
        gencall: bool = False,
        dma: bool = False,
    ) -> None:
        """Sets the bus up."""
    def deinit(self) -> None:
        """Turns the bus off."""
    def is_ready(self, addr: int, /) -> bool:
        """Whether a device answers."""
    def scan(self) -> list[int]:
        """The addresses at which a device answers."""
    def send(self, send, addr: int = 0, *, timeout: int = 5000) -> None:
        """Sends a byte or a buffer."""
    def recv(self, recv, addr: int = 0, *, timeout: int = 5000) -> Any:
        """Receives a count of bytes, or fills a buffer."""
    def mem_read(self, data, addr: int, memaddr: int, *, timeout: int = 5000, addr_size: int = 8) -> Any:
        """Reads a count of bytes, or fills a buffer, from a device's register."""
    def mem_write(self, data, addr: int, memaddr: int, *, timeout: int = 5000, addr_size: int = 8) -> None:
        """Writes a byte or a buffer to a device's register."""

class SPI(_SPI):
    """A serial bus with a clock, with the pyboard's older methods too."""
    def __init__(
        self,
        bus,
        /,
        mode: int = ...,
        baudrate: int = 328125,
        *,
        prescaler: int = ...,
        polarity: int = 1,
        phase: int = 0,
        dir: int = ...,
        bits: int = 8,
        nss: int = ...,
        firstbit: int = ...,
        ti: bool = False,
        crc=None,
    ) -> None: ...
    CONTROLLER: int
    PERIPHERAL: int
    MASTER: int
    SLAVE: int
    """The board's part on the bus. The last two are old names."""

    def init(
        self,
        mode: int,
        baudrate: int = 328125,
        *,
        prescaler: int = ...,
        polarity: int = 1,
        phase: int = 0,
        dir: int = ...,
        bits: int = 8,
        nss: int = ...,
        firstbit: int = ...,
        ti: bool = False,
        crc=None,
    ) -> None:
        """Sets the bus up."""
    def send(self, send, *, timeout: int = 5000) -> None:
        """Sends a byte or a buffer."""
    def recv(self, recv, *, timeout: int = 5000) -> Any:
        """Receives a count of bytes, or fills a buffer."""
    def send_recv(self, send, recv=None, *, timeout: int = 5000) -> Any:
        """Sends and receives at once."""

class CAN:
    """A controller on a CAN bus, with the pyboard's older methods."""
    def __init__(
        self,
        bus,
        /,
        mode: int = ...,
        prescaler: int = 100,
        *,
        sjw: int = 1,
        bs1: int = 6,
        bs2: int = 8,
        auto_restart: bool = False,
        baudrate: int = 0,
        sample_point: int = 75,
        num_filter_banks: int = 14,
    ) -> None: ...
    NORMAL: int
    LOOPBACK: int
    SILENT: int
    SILENT_LOOPBACK: int
    """How the controller takes part in the bus."""

    MASK16: int
    LIST16: int
    MASK32: int
    LIST32: int
    """How a filter's numbers are read."""

    STOPPED: int
    ERROR_ACTIVE: int
    ERROR_WARNING: int
    ERROR_PASSIVE: int
    BUS_OFF: int
    """A result of `state`."""

    def init(
        self,
        mode: int,
        prescaler: int = 100,
        *,
        sjw: int = 1,
        bs1: int = 6,
        bs2: int = 8,
        auto_restart: bool = False,
        baudrate: int = 0,
        sample_point: int = 75,
        num_filter_banks: int = 14,
    ) -> None:
        """Sets the controller up."""
    def deinit(self) -> None:
        """Leaves the bus."""
    def restart(self) -> None:
        """Joins the bus again after too many errors."""
    def state(self) -> int:
        """How healthy the controller is."""
    def info(self, result: list = ..., /) -> list:
        """The counts of errors and of waiting messages."""
    def any(self, fifo: int, /) -> bool:
        """Whether a message is waiting."""
    def send(self, data, id: int, *, timeout: int = 0, rtr: bool = False, extframe: bool = False) -> None:
        """Sends a message."""
    def recv(self, fifo: int, list=None, *, timeout: int = 5000) -> Any:
        """The next message: its id, flags, filter and data."""
    def setfilter(self, bank: int, mode: int, fifo: int, params, *, rtr=None, extframe: bool = False) -> None:
        """Lets some ids into a FIFO."""
    def clearfilter(self, bank: int, /, extframe: bool = False) -> None:
        """Turns a filter off."""
    def rxcallback(self, fifo: int, function: Callable[[CAN, int], Any] | None, /) -> None:
        """Has `function(can, reason)` called in a hard interrupt as messages arrive."""

class Accel:
    """The accelerometer."""
    def __init__(self) -> None: ...
    def x(self) -> int:
        """The acceleration along x, from -32 to 31."""
    def y(self) -> int:
        """The acceleration along y, from -32 to 31."""
    def z(self) -> int:
        """The acceleration along z, from -32 to 31."""
    def tilt(self) -> int:
        """The chip's tilt register."""
    def filtered_xyz(self) -> tuple[int, int, int]:
        """The sums of the last four readings."""
    def read(self, register: int, /) -> int:
        """Reads a register."""
    def write(self, register: int, value: int, /) -> None:
        """Writes a register."""

class Servo:
    """A hobby servo on one of X1 to X4."""
    def __init__(self, id: int, /) -> None: ...
    def angle(self, degrees: float = ..., ms: int = 0, /) -> Any:
        """Reads the angle, or moves to one over some time."""
    def speed(self, speed: float = ..., ms: int = 0, /) -> Any:
        """Reads or changes the speed of a servo that turns freely, from -100 to 100."""
    @overload
    def pulse_width(self) -> int:
        """Reads or sets the pulse, in microseconds."""
    @overload
    def pulse_width(self, us: int, /) -> None: ...
    def calibration(
        self,
        low: int = ...,
        high: int = ...,
        centre: int = ...,
        at_90: int = ...,
        at_full_speed: int = ...,
        /,
    ) -> Any:
        """Reads or sets the pulses that the servo's positions take."""

class LCD:
    """The LCD skin, on side `"X"` or `"Y"`."""
    def __init__(self, side: str, /) -> None: ...
    def command(self, is_instruction: int, data, /) -> None:
        """Sends raw bytes to the controller."""
    def contrast(self, value: int, /) -> None:
        """Sets the contrast, from 0 to 47."""
    def light(self, on, /) -> None:
        """Turns the backlight on or off."""
    def write(self, text: str, /) -> None:
        """Prints text at once, as a terminal would."""
    def fill(self, colour: int, /) -> None:
        """Paints every pixel."""
    def get(self, x: int, y: int, /) -> int:
        """Reads a pixel that is shown."""
    def pixel(self, x: int, y: int, colour: int, /) -> None:
        """Paints one pixel."""
    def text(self, text: str, x: int, y: int, colour: int, /) -> None:
        """Draws text."""
    def show(self) -> None:
        """Shows what was drawn."""

class Flash:
    """The file system's part of the flash, as a block device."""
    def __init__(self, *, start: int = ..., len: int = ...) -> None: ...
    def readblocks(self, block: int, buffer, offset: int = 0, /) -> Any:
        """Fills a buffer, starting at a block."""
    def writeblocks(self, block: int, data, offset: int = ..., /) -> Any:
        """Writes to the flash."""
    def ioctl(self, operation: int, argument, /) -> Any:
        """Answers a file system's questions, such as how many blocks there are."""

class SDCard:
    """The memory card, as a block device to mount."""
    def __init__(self) -> None: ...
    def present(self) -> bool:
        """Whether a card is in the slot."""
    def power(self, on, /) -> bool:
        """Turns the card on or off."""
    def info(self) -> tuple | None:
        """The card's size, block size and type."""
    def read(self, block: int, /) -> bytearray:
        """One block."""
    def write(self, block: int, data, /) -> None:
        """Writes whole blocks."""
    def readblocks(self, block: int, buffer, /) -> Any:
        """Fills a buffer, starting at a block."""
    def writeblocks(self, block: int, data, /) -> Any:
        """Writes whole blocks."""
    def ioctl(self, operation: int, argument, /) -> Any:
        """Answers a file system's questions, such as how many blocks there are."""

SD: SDCard
"""The old way to reach the memory card."""

class USB_HID:
    """The board as a mouse or a keyboard."""
    def __init__(self) -> None: ...
    def send(self, report, /) -> Any:
        """Sends a report to the host."""
    def recv(self, data, *, timeout: int = 5000) -> Any:
        """Receives a count of bytes, or fills a buffer."""

class USB_VCP:
    """The serial port over USB."""
    def __init__(self, id: int = 0, /) -> None: ...
    RTS: int
    CTS: int
    """A kind of flow control, for `init`."""

    IRQ_RX: int
    """The event of data arriving."""

    def init(self, *, flow: int = -1) -> None:
        """Chooses flow control."""
    def setinterrupt(self, character: int, /) -> None:
        """Chooses the byte that raises `KeyboardInterrupt`. -1 is none."""
    def isconnected(self) -> bool:
        """Whether a host has the port open."""
    def any(self) -> bool:
        """Whether bytes are waiting."""
    def send(self, data, *, timeout: int = 5000) -> int:
        """Sends a byte or a buffer, and returns the count."""
    def recv(self, data, *, timeout: int = 5000) -> Any:
        """Receives a count of bytes, or fills a buffer."""
    def read(self, size: int = -1, /) -> bytes | None:
        """The bytes that are waiting, or `None`."""
    def readinto(self, buffer, size: int = ..., /) -> int | None:
        """Moves waiting bytes into a buffer. Gives the count, or `None`."""
    def readline(self, size: int = -1, /) -> bytes | None:
        """A line, or as much of it as has come."""
    def readlines(self) -> list[bytes]:
        """The lines that are waiting."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Sends bytes, and returns the count."""
    def close(self) -> None:
        """Does nothing; it is here as on every stream."""
    def irq(
        self, handler: Callable[[Self], Any] | None = None, trigger: int = ..., hard: bool = False
    ) -> _Irq:
        """Has `handler(port)` called when data arrives."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *args) -> None: ...
