"""The board's pins, buses, timers and power."""

from typing import Any, Callable, Iterator, NoReturn, Self, overload

# only: stm32
from pyb import SDCard as SDCard

class _Memory:
    """The address space, indexed by address."""
    def __getitem__(self, address: int, /) -> int: ...
    def __setitem__(self, address: int, value: int, /) -> None: ...

mem8: _Memory
mem16: _Memory
mem32: _Memory
"""Reads and writes that many bits at an address, as in `mem32[address]`."""

class _Irq:
    """An interrupt that has been set up."""
    # not: esp32 esp8266
    def flags(self) -> int:
        """The events that caused the latest call."""
    # only: esp32
    def flags(self) -> int:
        """The events that caused the latest call. A pin's interrupt lacks this."""
    def trigger(self, events: int = ..., /) -> int:
        """The events that it reacts to. With an argument, changes them."""
    def __call__(self) -> None: ...

def idle() -> None:
    """Rests the processor until the next interrupt."""

def soft_reset(code=..., /) -> NoReturn:
    """Restarts the interpreter, and leaves the hardware running."""

def time_pulse_us(pin, level: int, timeout_us: int = 1000000, /) -> int:
    """How long a pin next stays at `level`, in microseconds. Negative after a timeout."""

# not: unix
def reset() -> NoReturn:
    """Restarts the board, as its reset button would."""

# not: unix
def reset_cause() -> int:
    """Why the board last started: one of the `_RESET` constants."""

# not: unix
PWRON_RESET: int
WDT_RESET: int
"""A result of `reset_cause`: power came on, or the watchdog fired."""

# only: esp32 esp8266 stm32
HARD_RESET: int
SOFT_RESET: int
DEEPSLEEP_RESET: int
"""A result of `reset_cause`: a hard or soft reset, or the end of a deep sleep."""

# not: unix
def unique_id() -> bytes:
    """Bytes that tell this board from others."""

# not: unix stm32
@overload
def freq() -> int:
    """Reads or sets the processor's clock, in hertz."""

# not: unix stm32
@overload
def freq(
    hz: int,
    # only: rp2
    peripheral_hz: int = ...,
    /,
) -> None: ...

# only: stm32
@overload
def freq() -> tuple[int, ...]:
    """Reads or sets the clocks of the processor and its buses, in hertz."""

# only: stm32
@overload
def freq(sysclk: int, hclk: int = ..., pclk1: int = ..., pclk2: int = ..., /) -> None: ...

# not: unix
def lightsleep(ms: int = ..., /) -> None:
    """Sleeps on little power until the time is up or something wakes it, then carries on."""

# only: esp32 esp8266 stm32
def sleep(ms: int = ..., /) -> None:
    """The old name of `lightsleep`."""

# not: unix
def deepsleep(ms: int = ..., /) -> NoReturn:
    """Sleeps on the least power. On waking, the board starts afresh."""

# not: unix
def disable_irq() -> int:
    """Holds interrupts back, and returns the state to give to `enable_irq`."""

# not: unix stm32
def enable_irq(state: int, /) -> None:
    """Lets interrupts in again, as they were before `disable_irq`."""

# only: stm32
def enable_irq(state=True, /) -> None:
    """Lets interrupts in again, as they were before `disable_irq`."""

# only: rp2 stm32 esp32s3 esp32c3
def bootloader(argument=..., /) -> NoReturn:
    """Restarts into the mode in which the board takes new firmware."""

# not: unix
def bitstream(pin, encoding: int, timing, data, /) -> None:
    """Sends bits as timed high and low pulses, as WS2812 LEDs want them."""

# not: unix
def dht_readinto(pin, buffer, /) -> None:
    """Reads the five bytes of a DHT sensor. The `dht` module calls it."""

# only: rp2 esp32 stm32
def mem_backup(region: int = 0, /) -> Any:
    """A view of memory that keeps its contents through a reset."""

# only: stm32
def info(verbose=..., /) -> None:
    """Prints the board's clocks and memory use."""

# only: stm32
def rng() -> int:
    """Thirty random bits from the hardware."""

# only: esp32 esp8266
DEEPSLEEP: int
"""Deep sleep, as the state that an interrupt may wake the board from."""

# only: esp32
SLEEP: int
"""Light sleep, as the state that an interrupt may wake the board from."""

# only: esp32
def wake_reason() -> int:
    """What ended the last sleep: one of the `_WAKE` constants."""

# only: esp32
def wake_pins() -> tuple[int, ...]:
    """The numbers of the pins that ended the last sleep."""

# only: esp32
PIN_WAKE: int
EXT0_WAKE: int
EXT1_WAKE: int
TIMER_WAKE: int
TOUCHPAD_WAKE: int
ULP_WAKE: int
"""A result of `wake_reason`."""

# only: unix
class PinBase:
    """Derive from it and write `value`, to make a pin in software."""

# not: unix
class Pin:
    """One input or output pin, by its GPIO number or its name."""
    def __init__(
        self,
        id,
        /,
        mode: int | None = ...,
        pull: int | None = ...,
        # only: stm32
        af: int = ...,
        *,
        value=...,
        # only: rp2 stm32
        alt: int = ...,
        # only: esp32
        drive: int = ...,
        # only: esp32
        hold: bool = ...,
    ) -> None: ...
    IN: int
    """The mode of an input."""

    OUT: int
    """The mode of an output that drives both high and low."""

    OPEN_DRAIN: int
    """The mode of an output that drives low, and floats for high."""

    # only: rp2 stm32
    ALT: int
    """The mode in which a peripheral, chosen with `alt`, has the pin."""

    # only: stm32
    ALT_OPEN_DRAIN: int
    AF_OD: int
    """The mode in which a peripheral has the pin, and only drives it low."""

    # only: stm32
    ANALOG: int
    """The mode of an analogue input."""

    # only: stm32
    OUT_PP: int
    OUT_OD: int
    AF_PP: int
    """An old name of a mode: `OUT`, `OPEN_DRAIN` and `ALT` in turn."""

    PULL_UP: int
    """A resistor in the chip holds the pin high when nothing drives it."""

    # not: esp8266
    PULL_DOWN: int
    """A resistor in the chip holds the pin low when nothing drives it."""

    # only: stm32
    PULL_NONE: int
    """No pull resistor."""

    IRQ_RISING: int
    """Interrupt when the level goes from low to high."""

    IRQ_FALLING: int
    """Interrupt when the level goes from high to low."""

    # only: esp32
    WAKE_LOW: int
    WAKE_HIGH: int
    """The level that wakes the board, as the trigger of `irq`."""

    # only: esp32
    DRIVE_0: int
    DRIVE_1: int
    DRIVE_2: int
    DRIVE_3: int
    """How hard an output drives, from weakest to strongest."""

    # only: rp2
    ALT_SPI: int
    ALT_UART: int
    ALT_I2C: int
    ALT_PWM: int
    ALT_SIO: int
    ALT_PIO0: int
    ALT_PIO1: int
    ALT_GPCK: int
    ALT_USB: int
    """A peripheral to hand the pin to, with `alt`."""

    # only: rp2350
    ALT_PIO2: int
    ALT_HSTX: int
    ALT_XIP_CS1: int
    ALT_CORESIGHT_TRACE: int
    ALT_UART_AUX: int
    """A peripheral of the RP2350 to hand the pin to, with `alt`."""

    # only: stm32
    AF1_TIM1: int
    AF1_TIM2: int
    AF2_TIM3: int
    AF2_TIM4: int
    AF2_TIM5: int
    AF3_TIM8: int
    AF3_TIM9: int
    AF3_TIM10: int
    AF3_TIM11: int
    AF4_I2C1: int
    AF4_I2C2: int
    AF5_SPI1: int
    AF5_SPI2: int
    AF5_I2S2: int
    AF6_I2S2: int
    AF7_USART1: int
    AF7_USART2: int
    AF7_USART3: int
    AF8_UART4: int
    AF8_USART6: int
    AF9_CAN1: int
    AF9_CAN2: int
    AF9_TIM12: int
    AF9_TIM13: int
    AF9_TIM14: int
    """A peripheral to hand the pin to, with `alt`."""

    # not: esp8266
    class board:
        """The pins, by the names on the board."""

        # pins: board

    # only: rp2 stm32
    class cpu:
        """The pins, by the chip's names for them."""

        # pins: cpu

    def init(
        self,
        mode: int | None = ...,
        pull: int | None = ...,
        # only: stm32
        af: int = ...,
        *,
        value=...,
        # only: rp2 stm32
        alt: int = ...,
        # only: esp32
        drive: int = ...,
        # only: esp32
        hold: bool = ...,
    ) -> None:
        """Sets the pin up again."""
    @overload
    def value(self) -> int:
        """Reads the level, 0 or 1. With an argument, sets it."""
    @overload
    def value(self, level, /) -> None: ...
    @overload
    def __call__(self) -> int: ...
    @overload
    def __call__(self, level, /) -> None: ...
    def on(self) -> None:
        """Sets the output high."""
    def off(self) -> None:
        """Sets the output low."""
    # only: rp2 stm32
    def high(self) -> None:
        """Sets the output high, as `on` does."""
    # only: rp2 stm32
    def low(self) -> None:
        """Sets the output low, as `off` does."""
    # not: stm32
    def toggle(self) -> None:
        """Changes the output to the other level."""
    def irq(
        self,
        handler: Callable[[Self], Any] | None = None,
        trigger: int = ...,
        # not: esp32
        hard: bool = False,
        # only: esp32
        wake: int | None = None,
    ) -> _Irq:
        """Has `handler(pin)` called when the level changes."""
    # only: stm32
    def name(self) -> str:
        """The chip's name for the pin."""
    # only: stm32
    def names(self) -> list[str]:
        """The chip's name for the pin, and the board's."""
    # only: stm32
    def af_list(self) -> list:
        """The peripherals that can have this pin."""
    # only: stm32
    def af(self) -> int:
        """The number of the peripheral function that is chosen."""
    # only: stm32
    def port(self) -> int:
        """The pin's port: 0 for A, 1 for B, and so on."""
    # only: stm32
    def pin(self) -> int:
        """The pin's number within its port."""
    # only: stm32
    def gpio(self) -> int:
        """The address of its port's registers."""
    # only: stm32
    def mode(self) -> int:
        """The mode that it is in."""
    # only: stm32
    def pull(self) -> int:
        """The pull resistor that is on."""
    # only: stm32
    @classmethod
    def mapper(cls, function=..., /) -> Any:
        """Reads or sets a function that turns your own names into pins."""
    # only: stm32
    @classmethod
    def dict(cls, names=..., /) -> Any:
        """Reads or sets a dict from your own names to pins."""
    # only: stm32
    @classmethod
    def debug(cls, state=..., /) -> Any:
        """Reads or sets whether the search for a pin's name is printed."""

class Signal:
    """A pin that is on or off, whichever level means on."""
    def __init__(self, pin, /, *pin_arguments, invert: bool = False, **pin_keywords) -> None: ...
    @overload
    def value(self) -> int:
        """Reads whether it is on. With an argument, sets that."""
    @overload
    def value(self, state, /) -> None: ...
    @overload
    def __call__(self) -> int: ...
    @overload
    def __call__(self, state, /) -> None: ...
    def on(self) -> None:
        """Makes it active."""
    def off(self) -> None:
        """Makes it inactive."""

# not: unix
class ADC:
    """Measures the voltage on a pin."""
    def __init__(
        self,
        source,
        /,
        # only: esp32
        *,
        # only: esp32
        atten: int = ...,
    ) -> None: ...
    def read_u16(self) -> int:
        """One reading, scaled to between 0 and 65535."""
    # only: esp32 esp8266
    def read(self) -> int:
        """One reading, in the converter's own bits."""
    # only: rp2 stm32
    CORE_TEMP: int
    """The channel of the chip's temperature sensor."""

    # only: stm32
    VREF: int
    CORE_VREF: int
    CORE_VBAT: int
    """The channel of a reference voltage."""

    # only: esp32
    def read_uv(self) -> int:
        """One reading in microvolts, corrected with the chip's calibration."""
    # only: esp32
    def init(self, *, atten: int = ...) -> None:
        """Sets the input up again."""
    # only: esp32
    def deinit(self) -> None:
        """Releases the converter."""
    # only: esp32
    def block(self) -> ADCBlock:
        """The converter that this input belongs to."""
    # only: esp32
    def atten(self, attenuation: int, /) -> None:
        """Chooses the range of voltages, with an `ATTN_` constant."""
    # only: esp32
    def width(self, bits: int, /) -> None:
        """Chooses how many bits a reading has."""
    # only: esp32
    ATTN_0DB: int
    ATTN_2_5DB: int
    ATTN_6DB: int
    ATTN_11DB: int
    """An input range. The more decibels, the higher the voltage it reaches."""

    # only: esp32-original
    WIDTH_9BIT: int
    WIDTH_10BIT: int
    WIDTH_11BIT: int
    """A coarser resolution, for `width`."""

    # only: esp32
    WIDTH_12BIT: int
    """The full resolution, for `width`."""

# only: esp32
class ADCBlock:
    """One of the chip's converters, which several pins share."""
    def __init__(self, id: int, /, *, bits: int = ...) -> None: ...
    def init(self, *, bits: int = ...) -> None:
        """Sets the resolution."""
    def connect(self, channel_or_pin, pin=..., /, *, atten: int = ...) -> ADC:
        """An input of this converter."""

# only: esp32-original
class DAC:
    """Puts a voltage on GPIO25 or GPIO26."""
    def __init__(self, pin, /) -> None: ...
    def write(self, value: int, /) -> None:
        """Sets the voltage, from 0 to 255."""

# only: esp32-original esp32s3
class TouchPad:
    """Senses a finger by the capacitance of a pin."""
    def __init__(self, pin, /) -> None: ...
    def read(self) -> int:
        """A number that changes when the pad is touched."""
    def config(self, threshold: int, /) -> None:
        """Sets the reading at which a touch wakes the board."""

# not: unix
class PWM:
    """A square wave on a pin, with a frequency and a duty cycle."""
    def __init__(
        self,
        pin,
        /,
        freq: int = ...,
        # not: esp8266
        *,
        # only: esp32 esp8266
        duty: int = ...,
        duty_u16: int = ...,
        duty_ns: int = ...,
        # not: esp8266
        invert: bool = False,
        # only: esp32
        lightsleep: bool = False,
    ) -> None: ...
    def init(
        self,
        freq: int = ...,
        # not: esp8266
        *,
        # only: esp32 esp8266
        duty: int = ...,
        duty_u16: int = ...,
        duty_ns: int = ...,
        # not: esp8266
        invert: bool = False,
        # only: esp32
        lightsleep: bool = False,
    ) -> None:
        """Changes the settings, and starts the output."""
    def deinit(self) -> None:
        """Stops the output."""
    @overload
    def freq(self) -> int:
        """Reads or sets the frequency. Pins that share a counter change together."""
    @overload
    def freq(self, hz: int, /) -> None: ...
    @overload
    def duty_u16(self) -> int:
        """Reads or sets the high part of each period, from 0 to 65535."""
    @overload
    def duty_u16(self, duty: int, /) -> None: ...
    @overload
    def duty_ns(self) -> int:
        """Reads or sets the high part of each period, in nanoseconds."""
    @overload
    def duty_ns(self, ns: int, /) -> None: ...
    # only: esp32 esp8266
    @overload
    def duty(self) -> int:
        """Reads or sets the high part of each period, from 0 to 1023."""
    # only: esp32 esp8266
    @overload
    def duty(self, duty: int, /) -> None: ...

# not: unix
class Timer:
    """Calls a function after a time, once or again and again."""
    # not: esp8266
    def __init__(
        self,
        id: int = -1,
        /,
        *,
        mode: int = ...,
        period: int = ...,
        freq: float = ...,
        tick_hz: int = 1000,
        callback: Callable[[Timer], Any] | None = None,
        hard: bool = False,
    ) -> None: ...
    # only: esp8266
    def __init__(self, id: int, /) -> None: ...
    ONE_SHOT: int
    """The mode that fires once."""

    PERIODIC: int
    """The mode that fires until it is stopped."""

    def init(
        self,
        *,
        mode: int = ...,
        period: int = ...,
        freq: float = ...,
        tick_hz: int = 1000,
        callback: Callable[[Timer], Any] | None = None,
        hard: bool = False,
    ) -> None:
        """Starts it: `callback(timer)` runs after `period` milliseconds, or `freq` times a second."""
    def deinit(self) -> None:
        """Stops it."""
    # only: esp32
    def value(self) -> int:
        """How far it has counted."""

# not: unix
class _I2C:
    """The methods that hardware and software I2C share."""
    def init(self, scl, sda, *, freq: int = 400000, timeout: int = 50000) -> None:
        """Sets a software bus up again."""
    def deinit(self) -> None:
        """Releases the bus."""
    def scan(self) -> list[int]:
        """The addresses at which a device answers."""
    def start(self) -> None:
        """Sends a start condition. Only a software bus can."""
    def stop(self) -> None:
        """Sends a stop condition. Only a software bus can."""
    def readinto(self, buffer, nack: bool = True, /) -> None:
        """Reads raw bytes, with no address. Only a software bus can."""
    def write(self, data, /) -> int:
        """Sends raw bytes, and returns how many were acknowledged. Only a software bus can."""
    def readfrom(self, addr: int, size: int, stop: bool = True, /) -> bytes:
        """Reads `size` bytes from a device."""
    def readfrom_into(self, addr: int, buffer, stop: bool = True, /) -> None:
        """Fills a buffer from a device, without allocating."""
    def writeto(self, addr: int, data, stop: bool = True, /) -> int:
        """Sends bytes to a device, and returns how many were acknowledged."""
    def writevto(self, addr: int, buffers, stop: bool = True, /) -> int:
        """Sends several buffers to a device as one message."""
    def readfrom_mem(self, addr: int, memaddr: int, arg: int, *, addrsize: int = 8) -> bytes:
        """Reads `arg` bytes from a device, starting at its register `memaddr`."""
    def readfrom_mem_into(self, addr: int, memaddr: int, arg, *, addrsize: int = 8) -> None:
        """Fills the buffer `arg` from a device, starting at its register `memaddr`."""
    def writeto_mem(self, addr: int, memaddr: int, arg, *, addrsize: int = 8) -> None:
        """Writes the bytes `arg` to a device, starting at its register `memaddr`."""

# not: unix esp8266
class I2C(_I2C):
    """The controller of a two-wire bus, in hardware."""
    # only: rp2
    def __init__(
        self, id: int = ..., freq: int = 400000, *, scl=..., sda=..., timeout: int = 50000
    ) -> None: ...
    # not: rp2
    @overload
    def __init__(self, id=..., *, scl=..., sda=..., freq: int = 400000, timeout: int = 50000) -> None: ...
    # not: rp2
    @overload
    def __init__(self, id: int, /, scl, sda, *, freq: int = 400000, timeout: int = 50000) -> None: ...

# only: esp8266
class I2C(_I2C):
    """The controller of a two-wire bus. On this chip it works in software, on any pins."""
    def __init__(self, scl, sda, *, freq: int = 400000, timeout: int = 50000) -> None: ...

# not: unix
class SoftI2C(_I2C):
    """The controller of a two-wire bus, in software, on any pins."""
    def __init__(self, scl, sda, *, freq: int = 400000, timeout: int = 50000) -> None: ...

# only: rp2 stm32 esp32s3 esp32c3
class I2CTarget:
    """Makes the board a device on another controller's I2C bus."""
    def __init__(
        self,
        id=...,
        addr: int = ...,
        *,
        addrsize: int = 7,
        mem=None,
        mem_addrsize: int = 8,
        # not: stm32
        scl=...,
        # not: stm32
        sda=...,
    ) -> None: ...
    memaddr: int
    """The address in `mem` that the controller chose last."""

    IRQ_END_READ: int
    IRQ_END_WRITE: int
    """The event of the controller finishing a transfer."""

    # only: rp2 stm32
    IRQ_ADDR_MATCH_READ: int
    IRQ_ADDR_MATCH_WRITE: int
    IRQ_READ_REQ: int
    IRQ_WRITE_REQ: int
    """An event within a transfer. It needs a hard handler."""

    def deinit(self) -> None:
        """Leaves the bus."""
    def readinto(self, buffer, /) -> int:
        """Takes the bytes that the controller wrote, and returns how many."""
    def write(self, data, /) -> int:
        """Offers bytes for the controller to read, and returns how many were taken."""
    def irq(
        self, handler: Callable[[Self], Any] | None = None, trigger: int = ..., hard: bool = False
    ) -> _Irq:
        """Has `handler(target)` called on events of the bus."""

# not: unix
class _SPI:
    """The methods that hardware and software SPI share."""

    MSB: int
    LSB: int
    """Which bit of a byte goes first, for `firstbit`: the highest or the lowest."""

    def deinit(self) -> None:
        """Releases the bus."""
    def read(self, size: int, write: int = 0, /) -> bytes:
        """Reads `size` bytes, while sending the byte `write`."""
    def readinto(self, buffer, write: int = 0, /) -> None:
        """Fills a buffer, while sending the byte `write`."""
    def write(self, data, /) -> None:
        """Sends bytes, and drops what comes back."""
    def write_readinto(self, data, buffer, /) -> None:
        """Sends bytes, and fills a buffer of the same length with what comes back."""

# not: unix
class SPI(_SPI):
    """The controller of a serial bus with a clock, in hardware."""
    def __init__(
        self,
        id=...,
        baudrate: int = ...,
        *,
        polarity: int = 0,
        phase: int = 0,
        bits: int = 8,
        firstbit: int = ...,
        sck=...,
        mosi=...,
        miso=...,
    ) -> None: ...
    # only: rp2 stm32
    def init(
        self, *, baudrate: int = ..., polarity: int = 0, phase: int = 0, bits: int = 8, firstbit: int = ...
    ) -> None:
        """Changes the bus's settings."""
    # only: esp32
    def init(
        self,
        baudrate: int = ...,
        *,
        polarity: int = 0,
        phase: int = 0,
        bits: int = 8,
        firstbit: int = ...,
        sck=...,
        mosi=...,
        miso=...,
    ) -> None:
        """Changes the bus's settings or pins."""
    # only: esp8266
    def init(self, baudrate: int = ..., polarity: int = 0, phase: int = 0) -> None:
        """Changes the bus's speed or clock mode."""

# not: unix
class SoftSPI(_SPI):
    """The controller of a serial bus with a clock, in software, on any pins."""
    def __init__(
        self,
        baudrate: int = 500000,
        *,
        polarity: int = 0,
        phase: int = 0,
        bits: int = 8,
        firstbit: int = ...,
        sck,
        mosi,
        miso,
    ) -> None: ...
    def init(
        self,
        baudrate: int = ...,
        polarity: int = ...,
        phase: int = ...,
        *,
        firstbit: int = ...,
        sck=...,
        mosi=...,
        miso=...,
    ) -> None:
        """Changes the bus's settings or pins."""

# not: unix
class UART:
    """A serial port."""
    def __init__(
        self,
        id=...,
        /,
        baudrate: int = ...,
        bits: int = 8,
        parity: int | None = None,
        stop: int = 1,
        *,
        # not: stm32
        tx=...,
        # not: stm32
        rx=...,
        # only: rp2 esp32
        rts=...,
        # only: rp2 esp32
        cts=...,
        # only: rp2 esp32
        txbuf: int = ...,
        rxbuf: int = ...,
        timeout: int = 0,
        timeout_char: int = 0,
        # only: rp2 esp32
        invert: int = 0,
        # not: esp8266
        flow: int = 0,
        # only: stm32
        read_buf_len: int = ...,
    ) -> None: ...
    # not: esp8266
    RTS: int
    CTS: int
    """A line of flow control, for `flow`."""

    # only: rp2 esp32
    INV_TX: int
    INV_RX: int
    """A data line to turn upside down, for `invert`."""

    # only: esp32
    INV_RTS: int
    INV_CTS: int
    """A line of flow control to turn upside down, for `invert`."""

    # only: esp32 stm32
    IRQ_RX: int
    """The event of data arriving."""

    # not: esp8266
    IRQ_RXIDLE: int
    """The event of the line going quiet after data."""

    # only: rp2
    IRQ_TXIDLE: int
    """The event of the last data being sent."""

    # only: rp2 esp32
    IRQ_BREAK: int
    """The event of a break on the line."""

    def init(
        self,
        baudrate: int = ...,
        bits: int = 8,
        parity: int | None = None,
        stop: int = 1,
        *,
        # not: stm32
        tx=...,
        # not: stm32
        rx=...,
        # only: rp2 esp32
        rts=...,
        # only: rp2 esp32
        cts=...,
        # only: rp2 esp32
        txbuf: int = ...,
        rxbuf: int = ...,
        timeout: int = 0,
        timeout_char: int = 0,
        # only: rp2 esp32
        invert: int = 0,
        # not: esp8266
        flow: int = 0,
        # only: stm32
        read_buf_len: int = ...,
    ) -> None:
        """Changes the port's settings."""
    def deinit(self) -> None:
        """Turns the port off."""
    def any(self) -> int:
        """Above zero if bytes are waiting to be read."""
    def read(self, size: int = -1, /) -> bytes | None:
        """Reads up to `size` bytes. Gives `None` if none came in time."""
    def readline(self, size: int = -1, /) -> bytes | None:
        """Reads up to a line break, or what came in time. Gives `None` if nothing did."""
    def readinto(self, buffer, size: int = ..., /) -> int | None:
        """Reads into a buffer. Gives the count, or `None` if nothing came in time."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int | None:
        """Sends bytes. Gives the count, or `None` after a timeout."""
    def flush(self) -> None:
        """Waits until everything has been sent."""
    def txdone(self) -> bool:
        """Whether everything has been sent."""
    # not: esp8266
    def sendbreak(self) -> None:
        """Holds the line low for longer than a character."""
    # not: esp8266
    def irq(self, handler: Callable[[Self], Any] | None = None, trigger: int = 0, hard: bool = False) -> _Irq:
        """Has `handler(uart)` called on the `IRQ_` events in `trigger`."""
    # only: stm32
    def readchar(self) -> int:
        """Reads one character, or gives -1 after a timeout."""
    # only: stm32
    def writechar(self, character: int, /) -> None:
        """Sends one character."""
    def __iter__(self) -> Iterator[bytes]: ...

# only: rp2 esp32 stm32
class I2S:
    """A bus for digital sound."""
    def __init__(
        self, id: int, /, *, sck, ws, sd, mode: int, bits: int, format: int, rate: int, ibuf: int
    ) -> None: ...
    RX: int
    TX: int
    """The direction, for `mode`: receive or transmit."""

    MONO: int
    STEREO: int
    """One channel or two, for `format`."""

    def init(self, *, sck, ws, sd, mode: int, bits: int, format: int, rate: int, ibuf: int) -> None:
        """Sets the bus up again."""
    def deinit(self) -> None:
        """Releases the bus."""
    def readinto(self, buffer, size: int = ..., /) -> int:
        """Fills a buffer with samples, and returns the count of bytes."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Queues samples, and returns the count of bytes."""
    def irq(self, handler: Callable[[Self], Any] | None, /) -> None:
        """Makes transfers return at once, and call `handler(bus)` when they finish."""
    @staticmethod
    def shift(*, buf, bits: int, shift: int) -> None:
        """Shifts every sample in a buffer, which changes its volume."""

# not: unix
class RTC:
    """The clock that keeps the date and time."""
    def __init__(self) -> None: ...
    @overload
    def datetime(self) -> tuple[int, ...]:
        """Reads or sets year, month, day, weekday, hour, minute, second and a fraction."""
    @overload
    def datetime(self, fields, /) -> None: ...
    # only: esp32 stm32
    def init(
        self,
        # only: esp32
        fields,
        /,
    ) -> None:
        """Starts the clock afresh."""
    # only: esp32 esp8266
    @overload
    def memory(self) -> bytes:
        """Reads or stores bytes that last through a deep sleep."""
    # only: esp32 esp8266
    @overload
    def memory(self, data, /) -> None: ...
    # only: esp8266
    ALARM0: int
    """The one alarm."""

    # only: esp8266
    def alarm(self, id: int, ms: int, /) -> None:
        """Sets the alarm to go off after a time."""
    # only: esp8266
    def alarm_left(self, id: int = 0, /) -> int:
        """The milliseconds until the alarm."""
    # only: esp8266
    def irq(self, *, trigger: int = ..., wake: int = ...) -> None:
        """Lets the alarm end a deep sleep."""
    # only: stm32
    def info(self) -> int:
        """Bits that tell how the clock started."""
    # only: stm32
    def wakeup(self, ms: int | None, callback: Callable | None = None, extra=..., /) -> None:
        """Wakes the board at an interval, and calls `callback` in a hard interrupt."""
    # only: stm32
    @overload
    def calibration(self) -> int:
        """Reads or sets the correction of the clock's rate."""
    # only: stm32
    @overload
    def calibration(self, steps: int, /) -> None: ...

# not: unix
class WDT:
    """A watchdog, which resets the board unless it is fed in time. It cannot be stopped."""
    def __init__(self, id: int = 0, timeout: int = 5000) -> None: ...
    def feed(self) -> None:
        """Starts the timeout again."""

# only: esp32
class SDCard:
    """A memory card, as a block device to mount."""
    def __init__(
        self,
        *,
        slot: int = ...,
        width: int = 1,
        cd=None,
        wp=None,
        sck=None,
        miso=None,
        mosi=None,
        cs=None,
        # only: esp32s3
        cmd=None,
        # only: esp32s3
        data=None,
        freq: int = 20000000,
    ) -> None: ...
    def info(self) -> tuple[int, int]:
        """The card's size and its block size, in bytes."""
    def deinit(self) -> None:
        """Releases the slot."""
    def readblocks(self, block: int, buffer, /) -> Any:
        """Fills a buffer from the card, starting at a block."""
    def writeblocks(self, block: int, data, /) -> Any:
        """Writes whole blocks to the card."""
    def ioctl(self, operation: int, argument, /) -> Any:
        """Answers a file system's questions, such as how many blocks there are."""

# only: esp32-original esp32s3
class _Counter:
    """The methods that `Counter` and `Encoder` share."""
    def __init__(self, unit_id: int, *args, filter_ns: int = 0, **kwargs) -> None: ...
    def init(self, *args, **kwargs) -> None:
        """Sets the inputs up again."""
    def deinit(self) -> None:
        """Stops counting."""
    def value(self, value: int | None = None) -> int:
        """The count. With an argument, also replaces it."""

# only: esp32-original esp32s3
class Counter(_Counter):
    """Counts edges in hardware. It takes `src`, `edge` and `direction`."""

    RISING: int
    FALLING: int
    """The edge to count."""

    UP: int
    DOWN: int
    """The direction of counting."""

# only: esp32-original esp32s3
class Encoder(_Counter):
    """Follows a rotary encoder in hardware. It takes `phase_a`, `phase_b` and `phases`."""
    def phases(self) -> int:
        """How many counts one pulse gives."""

# only: rp2 esp32s3
class USBDevice:
    """Makes the board a USB device of your own design."""
    def __init__(self) -> None: ...
    BUILTIN_NONE: Any
    BUILTIN_DEFAULT: Any
    BUILTIN_CDC: Any
    """A choice of the firmware's own USB functions, for `builtin_driver`."""

    XFER_SUCCESS: int
    XFER_FAILED: int
    XFER_STALLED: int
    """How a transfer ended."""

    builtin_driver: Any
    """Which of the firmware's own USB functions stay on."""

    @overload
    def active(self) -> bool:
        """Reads or sets whether the host can see the device."""
    @overload
    def active(self, state, /) -> None: ...
    def config(
        self,
        desc_dev,
        desc_cfg,
        desc_strs,
        open_itf_cb=None,
        reset_cb=None,
        control_xfer_cb=None,
        xfer_cb=None,
    ) -> None:
        """Gives the descriptors, and the functions that answer the host."""
    def submit_xfer(self, endpoint: int, buffer, /) -> bool:
        """Queues a transfer, and returns whether that worked."""
    def stall(self, endpoint: int, state=..., /) -> bool:
        """Whether an endpoint is stalled. With a state, changes that."""
    def remote_wakeup(self) -> bool:
        """Asks a sleeping host to wake."""

# only: stm32
class CAN:
    """A controller on a CAN bus."""
    def __init__(
        self,
        id,
        /,
        bitrate: int,
        mode: int = ...,
        sample_point: int = ...,
        sjw: int = ...,
        tseg1: int = ...,
        tseg2: int = ...,
    ) -> None: ...
    MODE_NORMAL: int
    MODE_SLEEP: int
    MODE_LOOPBACK: int
    MODE_SILENT: int
    MODE_SILENT_LOOPBACK: int
    """How the controller takes part in the bus."""

    STATE_STOPPED: int
    STATE_ACTIVE: int
    STATE_WARNING: int
    STATE_PASSIVE: int
    STATE_BUS_OFF: int
    """A result of `state`."""

    FLAG_RTR: int
    FLAG_EXT_ID: int
    FLAG_UNORDERED: int
    """A flag of a message: a remote request, a long id, or free to overtake."""

    RECV_ERR_FULL: int
    RECV_ERR_OVERRUN: int
    """A sign that the receive queue filled up, or lost messages."""

    IRQ_RX: int
    IRQ_TX: int
    IRQ_STATE: int
    IRQ_TX_FAILED: int
    """An event, for `irq`."""

    IRQ_TX_IDX_SHIFT: int
    IRQ_TX_IDX_MASK: int
    """Picks the index of the sent message out of an interrupt's flags."""

    TX_QUEUE_LEN: int
    FILTERS_MAX: int
    """A limit of the hardware."""

    def init(
        self,
        bitrate: int,
        mode: int = ...,
        sample_point: int = ...,
        sjw: int = ...,
        tseg1: int = ...,
        tseg2: int = ...,
    ) -> None:
        """Sets the controller up again."""
    def deinit(self) -> None:
        """Leaves the bus."""
    def irq(self, handler: Callable[[Self], Any] | None = None, trigger: int = 0, hard: bool = False) -> _Irq:
        """Has `handler(can)` called on the events in `trigger`."""
    def send(self, id: int, data, flags: int = 0) -> int | None:
        """Queues a message. Gives its index, or `None` if the queue is full."""
    def cancel_send(self, index: int, /) -> bool:
        """Withdraws a queued message."""
    def recv(self, result: list | None = None, /) -> list | None:
        """The next message's id, data, flags and errors, or `None`."""
    def set_filters(self, filters, /) -> None:
        """Chooses the ids to receive. `None` takes all."""
    def state(self) -> int:
        """How healthy the controller is: a `STATE_` constant."""
    def get_counters(self, result: list | None = None, /) -> list:
        """The counts of errors and of waiting messages."""
    def get_timings(self, result: list | None = None, /) -> list:
        """The bit rate and timing that the hardware really uses."""
    def restart(self) -> None:
        """Joins the bus again after too many errors."""
