"""The STM32's registers. Add a register's offset to its peripheral's address."""

from machine import mem8 as mem8
from machine import mem16 as mem16
from machine import mem32 as mem32

# constants: stm
def __getattr__(name: str, /) -> int:
    """The address of a peripheral, or the offset of a register."""
