"""The PIO assembler. A program's function runs twice: to be measured, and then to be encoded."""

from array import array as _array

from _rp2 import *
from micropython import const

if False:
    from collections.abc import Callable

# Places in the list that stands for a program.
_WORDS = const(0)
_EXECCTRL = const(4)

_JMP = const(0)
_WAIT = const(1)
_IN = const(2)
_OUT = const(3)
_PUSH_PULL = const(4)
_MOV = const(5)
_IRQ = const(6)
_SET = const(7)

# Operands whose number depends on the instruction.
_PIN = const(6)
_EXEC = const(8)

_INSTRUCTIONS = ("word", "nop", "wait", "in_", "out", "push", "pull", "mov", "irq", "set")
_CONTROL = ("jmp", "label", "wrap", "wrap_target")
# Names by their number.
_OPERANDS = (
    "pins gpio",
    "x not_x noblock",
    "y x_dec",
    "null not_y",
    "pindirs y_dec",
    "pc status x_not_y",
    "isr pin",
    "osr not_osre",
    "exec",
)


class PIOASMError(Exception):
    pass


def _bit_count(count: int) -> int:
    if 0 < count <= 32:
        return count % 32
    raise PIOASMError(f"invalid bit count {count}")


def _fifo_mode(options: int) -> int:
    """The lowest bit says that the program chose whether to block."""
    return options >> 5 & 3 | ~options & 1


class PIOASMEmit:
    def __init__(
        self,
        *,
        out_init: int | tuple[int, ...] | None = None,
        set_init: int | tuple[int, ...] | None = None,
        sideset_init: int | tuple[int, ...] | None = None,
        side_pindir: bool = False,
        in_shiftdir: int = 0,
        out_shiftdir: int = 0,
        autopush: bool = False,
        autopull: bool = False,
        push_thresh: int = 32,
        pull_thresh: int = 32,
        fifo_join: int = 0,
    ) -> None:
        inward = autopush << 16 | in_shiftdir << 18 | push_thresh % 32 << 20
        outward = autopull << 17 | out_shiftdir << 19 | pull_thresh % 32 << 25
        registers = [side_pindir << 29, inward | outward | fifo_join << 30]
        self.prog: list = [_array("H")] + [-1] * 3 + registers + [out_init, set_init, sideset_init]
        self._addresses: dict[object, int] = {}
        self._length = 0
        self._wraps = False
        self._encodes = False
        self._sides_given = 0
        self._side_pins = 1 if isinstance(sideset_init, int) else len(sideset_init or ())

    def start_pass(self, pass_: int) -> None:
        if pass_ == 1:
            if self._length and not self._wraps:
                self.wrap()
            optional = self._side_pins > 0 and self._sides_given != self._length
            self.prog[_EXECCTRL] |= optional << 30
            self._begin_encoding(self._side_pins + optional, optional, 0)
        self._length = self._sides_given = 0

    def _begin_encoding(self, side_bits: int, optional: bool, unused_bits: int) -> None:
        self._encodes = True
        self._side_bits = side_bits
        self._side_marker = optional << 12
        self._longest_delay = 31 >> side_bits + unused_bits

    def _globals(self, methods: tuple[str, ...]) -> dict[str, object]:
        names: dict[str, object] = {name: getattr(self, name) for name in methods}
        for number, group in enumerate(_OPERANDS):
            for name in group.split():
                names[name] = number
        names.update(block=0x21, iffull=0x40, ifempty=0x40, clear=0x40)
        names["invert"] = lambda source: source | 8
        names["reverse"] = names["rel"] = lambda operand: operand | 16
        return names

    def label(self, label: object) -> None:
        if self._encodes:
            return
        if label in self._addresses:
            raise PIOASMError(f"duplicate label {label}")
        self._addresses[label] = self._length

    def wrap_target(self) -> None:
        self.prog[_EXECCTRL] |= self._length << 7

    def wrap(self) -> None:
        self._wraps = True
        self.prog[_EXECCTRL] |= self._length - 1 << 12

    def word(self, instr: int, label: object = None) -> "PIOASMEmit":
        self._length += 1
        if self._encodes:
            address = 0 if label is None else self._addresses.get(label)
            if address is None:
                raise PIOASMError(f"unknown label {label}")
            self.prog[_WORDS].append(instr | address)
        return self

    def _emit(self, kind: int, mode: int, operand: int, label: object = None) -> "PIOASMEmit":
        return self.word(kind << 13 | mode << 5 | operand, label)

    def _amend(self, bits: int, problem: str | bool) -> "PIOASMEmit":
        if problem:
            raise PIOASMError(problem)
        self.prog[_WORDS][-1] |= bits
        return self

    def delay(self, delay: int) -> "PIOASMEmit":
        if not self._encodes:
            return self
        return self._amend(delay << 8, delay > self._longest_delay and "delay too large")

    __getitem__ = delay

    def side(self, value: int) -> "PIOASMEmit":
        self._sides_given += 1
        if not self._encodes:
            return self
        width = self._side_bits
        problem = value >> width > 0 and "sideset too large" if width else "no sideset"
        return self._amend(self._side_marker | value << 13 - width, problem)

    def jmp(self, cond: object, label: object = None) -> "PIOASMEmit":
        return self._emit(_JMP, 0, 0, cond) if label is None else self._emit(_JMP, cond, 0, label)

    def wait(self, polarity: int, src: object, index: int) -> "PIOASMEmit":
        # Anything but `gpio` and `pin` is taken for `irq`, which is a method.
        source = 0 if src == 0 else 1 if src == _PIN else 2
        return self._emit(_WAIT, polarity << 2 | source, index)

    def in_(self, src: int, data: int) -> "PIOASMEmit":
        return self._emit(_IN, src, _bit_count(data))

    def out(self, dest: int, data: int) -> "PIOASMEmit":
        return self._emit(_OUT, 7 if dest == _EXEC else dest, _bit_count(data))

    def push(self, value: int = 0, value2: int = 0) -> "PIOASMEmit":
        return self._emit(_PUSH_PULL, _fifo_mode(value | value2), 0)

    def pull(self, value: int = 0, value2: int = 0) -> "PIOASMEmit":
        return self._emit(_PUSH_PULL, 4 | _fifo_mode(value | value2), 0)

    def mov(self, dest: int, src: int) -> "PIOASMEmit":
        return self._emit(_MOV, 4 if dest == _EXEC else dest, src)

    def nop(self) -> "PIOASMEmit":
        return self.mov(2, 2)

    def irq(self, mod: int, index: int | None = None) -> "PIOASMEmit":
        return self._emit(_IRQ, 0, mod) if index is None else self._emit(_IRQ, mod >> 5 & 3, index)

    def set(self, dest: int, data: int) -> "PIOASMEmit":
        return self._emit(_SET, dest, data)


def asm_pio(**options: object) -> "Callable[[Callable[[], None]], list]":
    assembler = PIOASMEmit(**options)

    def assemble(function: "Callable[[], None]") -> list:
        scope = function.__globals__
        own, borrowed = scope.copy(), assembler._globals(_INSTRUCTIONS + _CONTROL)
        try:
            scope.clear()
            scope.update(borrowed)
            for number in (0, 1):
                assembler.start_pass(number)
                function()
        finally:
            scope.clear()
            scope.update(own)
        return assembler.prog

    return assemble


def asm_pio_encode(instr: str, sideset_count: int, sideset_opt: bool = False) -> int:
    assembler = PIOASMEmit()
    optional = sideset_opt != 0
    # The count includes the bit for an optional side-set, and yet the board keeps another from the delay.
    assembler._begin_encoding(sideset_count, optional, optional)
    exec(instr, dict(assembler._globals(_INSTRUCTIONS), jmp=None))  # noqa: S102
    words = assembler.prog[_WORDS]
    if len(words) == 1:
        return words[0]
    raise PIOASMError("expecting exactly 1 instruction")
