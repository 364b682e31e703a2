"""The built-in part of `rp2`."""

from typing import Any, Callable, Self

from machine import _Irq

# only: cyw43
from network import country as country

def bootsel_button() -> int:
    """1 while the BOOTSEL button is held. Reading it briefly stops the flash."""

class Flash:
    """The file system's part of the flash, as a block device."""
    def __init__(self, *, start: int = ..., len: int = ...) -> None: ...
    def readblocks(self, block: int, buffer, offset: int = 0, /) -> None:
        """Fills a buffer from the flash, starting at a block."""
    def writeblocks(self, block: int, data, offset: int = ..., /) -> None:
        """Writes to the flash. Without an offset, erases first."""
    def ioctl(self, operation: int, argument, /) -> Any:
        """Answers a file system's questions, such as how many blocks there are."""

class PIO:
    """A block of four state machines, which share room for 32 instructions."""
    def __init__(self, id: int, /) -> None: ...
    IN_LOW: int = 0
    IN_HIGH: int = 1
    OUT_LOW: int = 2
    OUT_HIGH: int = 3
    """The direction and level that a pin starts with."""

    SHIFT_LEFT: int = 0
    SHIFT_RIGHT: int = 1
    """The way that a shift register moves."""

    JOIN_NONE: int = 0
    JOIN_TX: int = 1
    JOIN_RX: int = 2
    """Whether the two FIFOs become one of twice the depth, and for which direction."""

    IRQ_SM0: int = 0x100
    IRQ_SM1: int = 0x200
    IRQ_SM2: int = 0x400
    IRQ_SM3: int = 0x800
    """One of the block's interrupt flags, as a trigger."""

    def add_program(self, program, /) -> None:
        """Loads a program into the block."""
    def remove_program(self, program=..., /) -> None:
        """Unloads one program, or all."""
    def state_machine(
        self,
        id: int,
        /,
        prog=...,
        freq: int = -1,
        *,
        in_base=None,
        out_base=None,
        set_base=None,
        jmp_pin=None,
        sideset_base=None,
        in_shiftdir: int = ...,
        out_shiftdir: int = ...,
        push_thresh: int = ...,
        pull_thresh: int = ...,
    ) -> StateMachine:
        """One of this block's state machines, set up if a program is given."""
    def irq(
        self, handler: Callable[[Self], Any] | None = None, trigger: int = ..., hard: bool = False
    ) -> _Irq:
        """Has `handler(pio)` called when a program raises an interrupt flag."""

class StateMachine:
    """A small processor that runs a PIO program."""
    def __init__(
        self,
        id: int,
        /,
        prog=...,
        freq: int = -1,
        *,
        in_base=None,
        out_base=None,
        set_base=None,
        jmp_pin=None,
        sideset_base=None,
        in_shiftdir: int = ...,
        out_shiftdir: int = ...,
        push_thresh: int = ...,
        pull_thresh: int = ...,
    ) -> None: ...
    def init(
        self,
        prog,
        freq: int = -1,
        *,
        in_base=None,
        out_base=None,
        set_base=None,
        jmp_pin=None,
        sideset_base=None,
        in_shiftdir: int = ...,
        out_shiftdir: int = ...,
        push_thresh: int = ...,
        pull_thresh: int = ...,
    ) -> None:
        """Loads a program, and sets the clock and the pins."""
    def active(self, state=..., /) -> bool:
        """Whether it runs. With an argument, starts or stops it."""
    def restart(self) -> None:
        """Clears its state, and goes back to the program's start."""
    def exec(self, instruction: str | int, /) -> None:
        """Runs one instruction at once."""
    def get(self, buffer=None, shift: int = 0, /) -> Any:
        """Takes a word from the RX FIFO, or fills a buffer. Waits for data."""
    def put(self, value, shift: int = 0, /) -> None:
        """Gives a word, or a buffer's items, to the TX FIFO. Waits for room."""
    def rx_fifo(self) -> int:
        """How many words wait in the RX FIFO."""
    def tx_fifo(self) -> int:
        """How many words wait in the TX FIFO."""
    def irq(
        self, handler: Callable[[Self], Any] | None = None, trigger: int = ..., hard: bool = False
    ) -> _Irq:
        """Has `handler(sm)` called when the program runs `irq(rel(0))`."""

class DMA:
    """A channel that copies memory while the processor does other work."""
    def __init__(self) -> None: ...
    read: Any
    write: Any
    """The address that it reads, or writes, next. A buffer may be assigned."""

    count: int
    """How many transfers are left."""

    ctrl: int
    """The control word, as `pack_ctrl` makes it."""

    channel: int
    """The channel's number."""

    registers: Any
    """The channel's registers, as an array of words."""

    def config(
        self, *, read=None, write=None, count: int = ..., ctrl: int = ..., trigger: bool = False
    ) -> None:
        """Sets a transfer up, and starts it if `trigger` is true."""
    def active(self, state=..., /) -> bool:
        """Whether it is copying. With an argument, starts or stops it."""
    def irq(self, handler: Callable[[Self], Any] | None = None, hard: bool = False) -> _Irq:
        """Has `handler(dma)` called when a transfer ends."""
    def close(self) -> None:
        """Gives the channel back."""
    def pack_ctrl(self, default: int = ..., **fields) -> int:
        """A control word made from named fields, such as `size` and `treq_sel`."""
    @staticmethod
    def unpack_ctrl(value: int, /) -> dict[str, int]:
        """The fields of a control word."""

class DMATimer:
    """Paces DMA transfers at a fraction of the system clock."""
    def __init__(self, id: int = ..., /, *, freq: int = ..., ratio: tuple = ...) -> None: ...
    freq: int
    """Transfers in a second."""

    ratio: tuple[int, int]
    """The fraction of the system clock, as numerator and denominator."""

    def close(self) -> None:
        """Gives the timer back."""
