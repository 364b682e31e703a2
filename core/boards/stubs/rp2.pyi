"""What only the RP2040 and RP2350 have: PIO, DMA and the flash."""

from typing import Callable, Self

from _rp2 import *
from micropython import const as const

def asm_pio(
    *,
    out_init=None,
    set_init=None,
    sideset_init=None,
    side_pindir: bool = False,
    in_shiftdir: int = 0,
    out_shiftdir: int = 0,
    autopush: bool = False,
    autopull: bool = False,
    push_thresh: int = 32,
    pull_thresh: int = 32,
    fifo_join: int = 0,
) -> Callable[[Callable], list]:
    """Assembles the function under it as a PIO program. The body cannot see the module's variables."""

def asm_pio_encode(instr: str, sideset_count: int, sideset_opt: bool = False) -> int:
    """The machine word of one PIO instruction."""

class PIOASMError(Exception):
    """Raised for a PIO program that cannot be assembled."""

class PIOASMEmit:
    """The assembler behind `asm_pio`. Its methods are the instructions."""
    def __init__(
        self,
        *,
        out_init=None,
        set_init=None,
        sideset_init=None,
        side_pindir: bool = False,
        in_shiftdir: int = 0,
        out_shiftdir: int = 0,
        autopush: bool = False,
        autopull: bool = False,
        push_thresh: int = 32,
        pull_thresh: int = 32,
        fifo_join: int = 0,
    ) -> None: ...
    def __getitem__(self, cycles: int, /) -> Self: ...
    def start_pass(self, pass_: int) -> None:
        """Begins one of the two passes over a program."""
    def delay(self, delay: int) -> Self:
        """Waits that many more cycles after the instruction, as `[n]` does."""
    def side(self, value: int) -> Self:
        """Sets the side-set pins as the instruction starts."""
    def wrap_target(self) -> None:
        """Marks where the program goes on after `wrap`."""
    def wrap(self) -> None:
        """Marks where the program goes back to `wrap_target`, at no cost in cycles."""
    def label(self, label) -> None:
        """Names the next instruction, for `jmp`."""
    def word(self, instr: int, label=None) -> Self:
        """An instruction given as its 16 bits."""
    def nop(self) -> Self:
        """Does nothing for a cycle."""
    def jmp(self, cond, label=None) -> Self:
        """Goes to a label, always or on a condition."""
    def wait(self, polarity: int, src, index: int) -> Self:
        """Stalls until a pin or an interrupt flag has a level."""
    def in_(self, src, data: int) -> Self:
        """Shifts that many bits from a source into the ISR."""
    def out(self, dest, data: int) -> Self:
        """Shifts that many bits from the OSR to a destination."""
    def push(self, value: int = 0, value2: int = 0) -> Self:
        """Moves the ISR to the RX FIFO, and clears it."""
    def pull(self, value: int = 0, value2: int = 0) -> Self:
        """Loads the OSR from the TX FIFO."""
    def mov(self, dest, src) -> Self:
        """Copies a source to a destination."""
    def irq(self, mod, index: int | None = None) -> Self:
        """Raises or clears an interrupt flag."""
    def set(self, dest, data: int) -> Self:
        """Writes a number from 0 to 31 to a destination."""
