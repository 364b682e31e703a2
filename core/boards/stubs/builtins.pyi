"""The names that every program can use without an import."""

from typing import Any, Callable, Generic, Iterable, Iterator, Self, TypeVar, overload

_T = TypeVar("_T")
_K = TypeVar("_K")
_V = TypeVar("_V")

class object:
    """The base of every class."""
    def __init__(self) -> None: ...
    def __new__(cls) -> Self: ...
    # not: esp8266
    def __setattr__(self, name: str, value, /) -> None: ...
    # not: esp8266
    def __delattr__(self, name: str, /) -> None: ...

class type:
    """The class of a value. With a name, bases and a dict, makes a class."""
    def __init__(self, obj, bases: tuple = ..., members: dict = ..., /) -> None: ...
    __name__: str
    """The name that the class was defined with."""

    __bases__: tuple
    """The classes that it derives from directly."""

class int:
    """A whole number. Past 31 bits with its sign, it takes heap memory."""
    def __init__(self, x=0, base: int = ..., /) -> None: ...
    @classmethod
    def from_bytes(cls, data, byteorder: str = "big", signed=..., /) -> int:
        """The unsigned number that some bytes spell. A third argument is ignored."""
    def to_bytes(self, length: int = 1, byteorder: str = "big", *, signed: bool = False) -> bytes:
        """The number as `length` bytes."""
    def __add__(self, other: int, /) -> int: ...
    def __sub__(self, other: int, /) -> int: ...
    def __mul__(self, other: int, /) -> int: ...
    def __truediv__(self, other: int, /) -> float: ...
    def __floordiv__(self, other: int, /) -> int: ...
    def __mod__(self, other: int, /) -> int: ...
    def __pow__(self, other: int, /) -> int: ...
    def __and__(self, other: int, /) -> int: ...
    def __or__(self, other: int, /) -> int: ...
    def __xor__(self, other: int, /) -> int: ...
    def __lshift__(self, other: int, /) -> int: ...
    def __rshift__(self, other: int, /) -> int: ...
    def __neg__(self) -> int: ...
    def __pos__(self) -> int: ...
    def __invert__(self) -> int: ...
    def __lt__(self, other, /) -> bool: ...
    def __le__(self, other, /) -> bool: ...
    def __gt__(self, other, /) -> bool: ...
    def __ge__(self, other, /) -> bool: ...

class bool(int):
    """The truth of a value: `True` or `False`."""
    def __init__(self, x=False, /) -> None: ...

class float:
    """A floating-point number. On most boards it has 32 bits, about 7 digits."""
    def __init__(self, x=0.0, /) -> None: ...
    def __add__(self, other: float, /) -> float: ...
    def __sub__(self, other: float, /) -> float: ...
    def __mul__(self, other: float, /) -> float: ...
    def __truediv__(self, other: float, /) -> float: ...
    def __floordiv__(self, other: float, /) -> float: ...
    def __mod__(self, other: float, /) -> float: ...
    def __pow__(self, other: float, /) -> float: ...
    def __neg__(self) -> float: ...
    def __pos__(self) -> float: ...
    def __lt__(self, other, /) -> bool: ...
    def __le__(self, other, /) -> bool: ...
    def __gt__(self, other, /) -> bool: ...
    def __ge__(self, other, /) -> bool: ...

# not: esp8266
class complex:
    """A complex number."""
    def __init__(self, real=0, imag=0, /) -> None: ...
    real: float
    imag: float
    """One of the number's two parts."""

    def __add__(self, other, /) -> complex: ...
    def __sub__(self, other, /) -> complex: ...
    def __mul__(self, other, /) -> complex: ...
    def __truediv__(self, other, /) -> complex: ...
    def __pow__(self, other, /) -> complex: ...
    def __neg__(self) -> complex: ...

class _Text:
    """The methods that `str`, `bytes` and `bytearray` share."""
    # not: esp8266
    def center(self, width: int, /) -> Self:
        """A copy with spaces on both sides, to fill `width`."""
    def count(self, part, start: int = ..., end: int = ..., /) -> int:
        """How many times `part` occurs, without overlaps."""
    def endswith(self, suffix, start: int = ..., end: int = ..., /) -> bool:
        """Whether it ends with `suffix`, or with one in a tuple."""
    def startswith(self, prefix, start: int = ..., end: int = ..., /) -> bool:
        """Whether it begins with `prefix`, or with one in a tuple."""
    def find(self, part, start: int = ..., end: int = ..., /) -> int:
        """Where `part` first occurs, or -1."""
    def rfind(self, part, start: int = ..., end: int = ..., /) -> int:
        """Where `part` last occurs, or -1."""
    def index(self, part, start: int = ..., end: int = ..., /) -> int:
        """Where `part` first occurs. Raises `ValueError` if it does not."""
    def rindex(self, part, start: int = ..., end: int = ..., /) -> int:
        """Where `part` last occurs. Raises `ValueError` if it does not."""
    def format(self, *args, **kwargs) -> Self:
        """A copy with each `{}` field filled from the arguments."""
    def isalpha(self) -> bool:
        """Whether it is all ASCII letters, and not empty."""
    def isdigit(self) -> bool:
        """Whether it is all ASCII digits, and not empty."""
    def islower(self) -> bool:
        """Whether it has ASCII letters, and none is a capital."""
    def isspace(self) -> bool:
        """Whether it is all white space, and not empty."""
    def isupper(self) -> bool:
        """Whether it has ASCII letters, and all are capitals."""
    def join(self, parts: Iterable, /) -> Self:
        """The parts in one piece, with this between them."""
    def lower(self) -> Self:
        """A copy with ASCII capitals made small."""
    def upper(self) -> Self:
        """A copy with ASCII letters made capitals."""
    def strip(self, characters=..., /) -> Self:
        """A copy without white space, or the given characters, at either end."""
    def lstrip(self, characters=..., /) -> Self:
        """A copy without white space, or the given characters, at the start."""
    def rstrip(self, characters=..., /) -> Self:
        """A copy without white space, or the given characters, at the end."""
    # not: esp8266
    def partition(self, separator, /) -> tuple[Self, Self, Self]:
        """What is before the first separator, the separator, and the rest."""
    # not: esp8266
    def rpartition(self, separator, /) -> tuple[Self, Self, Self]:
        """What is before the last separator, the separator, and the rest."""
    def replace(self, old, new, count: int = -1, /) -> Self:
        """A copy with `new` in place of `old`, at most `count` times."""
    def split(self, separator=None, maxsplit: int = -1, /) -> list[Self]:
        """The pieces between separators, or between runs of white space."""
    def rsplit(self, separator=None, maxsplit: int = -1, /) -> list[Self]:
        """As `split`, but counts from the end. A limit needs a separator."""
    # not: esp8266
    def splitlines(self, keepends: bool = False) -> list[Self]:
        """The lines, with their line breaks if `keepends` is true."""
    def __len__(self) -> int: ...
    def __contains__(self, part, /) -> bool: ...
    def __add__(self, other, /) -> Self: ...
    def __mul__(self, times: int, /) -> Self: ...
    def __rmul__(self, times: int, /) -> Self: ...
    def __mod__(self, values, /) -> Self: ...
    def __lt__(self, other, /) -> bool: ...
    def __le__(self, other, /) -> bool: ...
    def __gt__(self, other, /) -> bool: ...
    def __ge__(self, other, /) -> bool: ...

class str(_Text):
    """Text, stored as UTF-8."""
    def __init__(self, x="", encoding: str = ..., errors: str = ..., /) -> None: ...
    def encode(self, encoding: str = "utf-8", errors: str = ..., /) -> bytes:
        """The text as UTF-8 bytes."""
    def __getitem__(self, index: int | slice, /) -> str: ...
    def __iter__(self) -> Iterator[str]: ...

class _Bytes(_Text):
    """The methods that `bytes` and `bytearray` share."""
    def decode(self, encoding: str = "utf-8", errors: str = ..., /) -> str:
        """The bytes as text. Only UTF-8 and ASCII are known."""
    def hex(self, separator: str = ..., /) -> str:
        """Two hexadecimal digits for each byte."""
    @classmethod
    def fromhex(cls, digits: str, /) -> Self:
        """The bytes that pairs of hexadecimal digits spell."""
    @overload
    def __getitem__(self, index: int, /) -> int: ...
    @overload
    def __getitem__(self, index: slice, /) -> Self: ...
    def __iter__(self) -> Iterator[int]: ...

class bytes(_Bytes):
    """Bytes that cannot be changed."""
    def __init__(self, source=b"", encoding: str = ..., errors: str = ..., /) -> None: ...

class bytearray(_Bytes):
    """Bytes that can be changed in place. With a number, that many zeros."""
    def __init__(self, source=0, encoding: str = ..., errors: str = ..., /) -> None: ...
    def append(self, byte: int, /) -> None:
        """Adds one byte at the end."""
    def extend(self, data, /) -> None:
        """Adds the bytes of a buffer at the end."""
    def __setitem__(self, index: int | slice, value, /) -> None: ...

class memoryview:
    """A window on a buffer. Slicing it does not copy the data."""
    def __init__(self, buffer, /) -> None: ...
    def hex(self, separator: str = ..., /) -> str:
        """Two hexadecimal digits for each byte."""
    # only: unix
    itemsize: int
    """The bytes in one item."""

    @overload
    def __getitem__(self, index: int, /) -> int: ...
    @overload
    def __getitem__(self, index: slice, /) -> memoryview: ...
    def __setitem__(self, index: int | slice, value, /) -> None: ...
    def __iter__(self) -> Iterator[int]: ...
    def __len__(self) -> int: ...
    def __contains__(self, value, /) -> bool: ...

class tuple(Generic[_T]):
    """A sequence that cannot be changed."""
    def __init__(self, iterable: Iterable[_T] = (), /) -> None: ...
    def count(self, value, /) -> int:
        """How many items equal `value`."""
    def index(self, value, start: int = ..., end: int = ..., /) -> int:
        """Where `value` first occurs. Raises `ValueError` if it does not."""
    @overload
    def __getitem__(self, index: int, /) -> _T: ...
    @overload
    def __getitem__(self, index: slice, /) -> tuple[_T, ...]: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __len__(self) -> int: ...
    def __contains__(self, value, /) -> bool: ...
    def __add__(self, other: tuple, /) -> tuple: ...
    def __mul__(self, times: int, /) -> tuple[_T, ...]: ...
    def __rmul__(self, times: int, /) -> tuple[_T, ...]: ...
    def __lt__(self, other, /) -> bool: ...
    def __le__(self, other, /) -> bool: ...
    def __gt__(self, other, /) -> bool: ...
    def __ge__(self, other, /) -> bool: ...

class list(Generic[_T]):
    """A sequence that can be changed and can grow."""
    def __init__(self, iterable: Iterable[_T] = (), /) -> None: ...
    def append(self, value: _T, /) -> None:
        """Adds one item at the end."""
    def clear(self) -> None:
        """Removes every item."""
    def copy(self) -> list[_T]:
        """A new list of the same items."""
    def count(self, value, /) -> int:
        """How many items equal `value`."""
    def extend(self, iterable: Iterable[_T], /) -> None:
        """Adds each item of an iterable at the end."""
    def index(self, value, start: int = ..., end: int = ..., /) -> int:
        """Where `value` first occurs. Raises `ValueError` if it does not."""
    def insert(self, index: int, value: _T, /) -> None:
        """Puts an item before the one at `index`."""
    def pop(self, index: int = -1, /) -> _T:
        """Takes an item out and returns it; the last, unless told."""
    def remove(self, value, /) -> None:
        """Takes out the first item that equals `value`, or raises `ValueError`."""
    def reverse(self) -> None:
        """Turns the order round, in place."""
    def sort(self, *, key: Callable | None = None, reverse: bool = False) -> None:
        """Orders the items in place. Equal items may change places."""
    @overload
    def __getitem__(self, index: int, /) -> _T: ...
    @overload
    def __getitem__(self, index: slice, /) -> list[_T]: ...
    def __setitem__(self, index: int | slice, value, /) -> None: ...
    def __delitem__(self, index: int | slice, /) -> None: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __len__(self) -> int: ...
    def __contains__(self, value, /) -> bool: ...
    def __add__(self, other: list, /) -> list[_T]: ...
    def __mul__(self, times: int, /) -> list[_T]: ...
    def __rmul__(self, times: int, /) -> list[_T]: ...
    def __lt__(self, other, /) -> bool: ...
    def __le__(self, other, /) -> bool: ...
    def __gt__(self, other, /) -> bool: ...
    def __ge__(self, other, /) -> bool: ...

class dict(Generic[_K, _V]):
    """A table from keys to values. It does not keep the order of insertion."""
    def __init__(self, items=(), /, **more) -> None: ...
    def clear(self) -> None:
        """Removes every entry."""
    def copy(self) -> Self:
        """A new table of the same entries."""
    @classmethod
    def fromkeys(cls, keys: Iterable, value=None, /) -> dict:
        """A table in which all the keys have one value."""
    def get(self, key, default=None, /) -> _V | None:
        """The value of a key, or `default` if it is not there."""
    def items(self) -> Iterable[tuple[_K, _V]]:
        """The pairs of key and value."""
    def keys(self) -> Iterable[_K]:
        """The keys."""
    def values(self) -> Iterable[_V]:
        """The values."""
    def pop(self, key, default=..., /) -> _V:
        """Takes a key out and returns its value. With no default, a missing key raises `KeyError`."""
    def popitem(self) -> tuple[_K, _V]:
        """Takes some entry out and returns it."""
    def setdefault(self, key: _K, default=None, /) -> _V:
        """The value of a key, after storing `default` if it was not there."""
    def update(self, items=(), /, **more) -> None:
        """Stores the entries of a dict, of pairs, or of keywords."""
    def __getitem__(self, key: _K, /) -> _V: ...
    def __setitem__(self, key: _K, value: _V, /) -> None: ...
    def __delitem__(self, key: _K, /) -> None: ...
    def __iter__(self) -> Iterator[_K]: ...
    def __len__(self) -> int: ...
    def __contains__(self, key, /) -> bool: ...
    def __or__(self, other: dict, /) -> Self: ...

class _Set(Generic[_T]):
    """The methods that `set` and `frozenset` share."""
    def copy(self) -> Self:
        """A set of the same items."""
    def difference(self, *others: Iterable) -> Self:
        """The items that are in none of the others."""
    def intersection(self, other: Iterable, /) -> Self:
        """The items that are in both."""
    def isdisjoint(self, other: Iterable, /) -> bool:
        """Whether no item is in both."""
    def issubset(self, other: Iterable, /) -> bool:
        """Whether every item is also in `other`."""
    def issuperset(self, other: Iterable, /) -> bool:
        """Whether every item of `other` is also here."""
    def symmetric_difference(self, other: Iterable, /) -> Self:
        """The items that are in just one of the two."""
    def union(self, other: Iterable, /) -> Self:
        """The items that are in either."""
    def __iter__(self) -> Iterator[_T]: ...
    def __len__(self) -> int: ...
    def __contains__(self, value, /) -> bool: ...
    def __and__(self, other, /) -> Self: ...
    def __or__(self, other, /) -> Self: ...
    def __xor__(self, other, /) -> Self: ...
    def __sub__(self, other, /) -> Self: ...
    def __lt__(self, other, /) -> bool: ...
    def __le__(self, other, /) -> bool: ...
    def __gt__(self, other, /) -> bool: ...
    def __ge__(self, other, /) -> bool: ...

class frozenset(_Set[_T]):
    """A set that cannot be changed, and so can be a key."""
    def __init__(self, iterable: Iterable[_T] = (), /) -> None: ...

class set(_Set[_T]):
    """An unordered collection with no repeats."""
    def __init__(self, iterable: Iterable[_T] = (), /) -> None: ...
    def add(self, value: _T, /) -> None:
        """Puts an item in, unless it is there."""
    def clear(self) -> None:
        """Removes every item."""
    def discard(self, value, /) -> None:
        """Takes an item out, if it is there."""
    def remove(self, value, /) -> None:
        """Takes an item out, or raises `KeyError`."""
    def pop(self) -> _T:
        """Takes some item out and returns it."""
    def update(self, *others: Iterable[_T]) -> None:
        """Puts in the items of the others."""
    def difference_update(self, *others: Iterable) -> None:
        """Takes out the items of the others."""
    def intersection_update(self, other: Iterable, /) -> None:
        """Keeps only the items that are also in `other`."""
    def symmetric_difference_update(self, other: Iterable, /) -> None:
        """Keeps the items that are in just one of the two."""

class range:
    """Evenly spaced integers, up to but not including `stop`."""
    @overload
    def __init__(self, stop: int, /) -> None: ...
    @overload
    def __init__(self, start: int, stop: int, step: int = 1, /) -> None: ...
    start: int
    stop: int
    step: int
    """One of the numbers that the range was made from."""

    @overload
    def __getitem__(self, index: int, /) -> int: ...
    @overload
    def __getitem__(self, index: slice, /) -> range: ...
    def __iter__(self) -> Iterator[int]: ...
    def __len__(self) -> int: ...
    def __contains__(self, value, /) -> bool: ...

class slice:
    """The type of what `a:b` passes to `__getitem__`. It cannot be called."""

    start: Any
    stop: Any
    step: Any
    """A part of the slice, or `None` if it was left out."""

    # not: esp8266
    def indices(self, length: int, /) -> tuple[int, int, int]:
        """The start, stop and step for a sequence of that length."""

class enumerate(Generic[_T]):
    """Pairs each item with its count."""
    def __init__(self, iterable: Iterable[_T], start: int = 0) -> None: ...
    def __iter__(self) -> Iterator[tuple[int, _T]]: ...
    def __next__(self) -> tuple[int, _T]: ...

class filter(Generic[_T]):
    """The items for which a function is true."""
    def __init__(self, test: Callable | None, iterable: Iterable[_T], /) -> None: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __next__(self) -> _T: ...

class map:
    """The results of a function on each item."""
    def __init__(self, function: Callable, iterable: Iterable, /, *more: Iterable) -> None: ...
    def __iter__(self) -> Iterator[Any]: ...
    def __next__(self) -> Any: ...

class reversed(Generic[_T]):
    """The items of a sequence, last first."""
    def __init__(self, sequence: Iterable[_T], /) -> None: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __next__(self) -> _T: ...

class zip:
    """Tuples of one item from each iterable, until the shortest ends."""
    def __init__(self, *iterables: Iterable) -> None: ...
    def __iter__(self) -> Iterator[tuple]: ...
    def __next__(self) -> tuple: ...

class _Generator(Generic[_T]):
    """What a call of a generator function, or of an `async def`, returns."""
    def send(self, value, /) -> _T:
        """Resumes it, with `value` as the result of its `yield`."""
    def throw(self, exception, value=None, traceback=None, /) -> _T:
        """Resumes it by raising an exception at its `yield`."""
    def pend_throw(self, exception, /) -> Any:
        """Has an exception raised in it when it next resumes."""
    def close(self) -> None:
        """Ends it, by raising `GeneratorExit` in it."""
    def __iter__(self) -> Iterator[_T]: ...
    def __next__(self) -> _T: ...

class property:
    """Makes an attribute that calls methods when it is read, set or deleted."""
    def __init__(self, fget=None, fset=None, fdel=None, /, doc=None) -> None: ...
    def getter(self, function: Callable, /) -> property:
        """A copy that reads with `function`."""
    def setter(self, function: Callable, /) -> property:
        """A copy that sets with `function`."""
    def deleter(self, function: Callable, /) -> property:
        """A copy that deletes with `function`."""

class classmethod:
    """Makes a method take its class in place of an instance."""
    def __init__(self, function: Callable, /) -> None: ...

class staticmethod:
    """Makes a method take neither an instance nor a class."""
    def __init__(self, function: Callable, /) -> None: ...

class super:
    """Reaches the methods of a base class."""
    def __init__(self, cls: type = ..., obj=..., /) -> None: ...

class BaseException:
    """The root of all exceptions. Catching it also catches Ctrl-C."""
    def __init__(self, *args) -> None: ...
    args: tuple
    """The values that it was made with."""

    value: Any
    errno: Any
    """The first of `args`, or `None`."""

class GeneratorExit(BaseException):
    """Thrown into a generator that is being closed."""

class KeyboardInterrupt(BaseException):
    """Raised on Ctrl-C. `except Exception` does not catch it."""

class SystemExit(BaseException):
    """Ends the program quietly. `sys.exit()` raises it."""

class Exception(BaseException):
    """The base of ordinary errors, and of your own."""

class ArithmeticError(Exception):
    """The base of errors in arithmetic, such as `ZeroDivisionError`."""

class OverflowError(ArithmeticError):
    """Raised when a number does not fit where it must go, often a machine word."""

class ZeroDivisionError(ArithmeticError):
    """Raised on dividing by zero, also with `%`."""

class AssertionError(Exception):
    """Raised when an `assert` fails."""

class AttributeError(Exception):
    """Raised when an object lacks an attribute, or will not let it be set."""

class EOFError(Exception):
    """Raised when input ends before anything was read."""

class ImportError(Exception):
    """Raised when a module, or a name in one, cannot be found."""

class LookupError(Exception):
    """The base of `IndexError` and `KeyError`."""

class IndexError(LookupError):
    """Raised for an index outside a sequence."""

class KeyError(LookupError):
    """Raised for a key that is not in a dict or set."""

class MemoryError(Exception):
    """Raised when the heap has no free run long enough, or is locked, as in a hard interrupt."""

class NameError(Exception):
    """Raised for a name that has no value yet."""

class OSError(Exception):
    """Raised by files, sockets and peripherals. It has no subclasses here: test `errno`."""

class RuntimeError(Exception):
    """Raised for errors with no better type, such as too deep a recursion."""

class NotImplementedError(RuntimeError):
    """Raised for a feature that is left out, by a program or by MicroPython."""

class StopAsyncIteration(Exception):
    """Raised by `__anext__` to end an `async for`."""

class StopIteration(Exception):
    """Raised by `next()` when an iterator has no more items."""

class SyntaxError(Exception):
    """Raised when source text does not compile."""

class IndentationError(SyntaxError):
    """A `SyntaxError` about indentation."""

class TypeError(Exception):
    """Raised for a value of the wrong type, or a call with the wrong arguments."""

class ViperTypeError(TypeError):
    """Raised when a viper function mixes its types wrongly."""

class ValueError(Exception):
    """Raised for a value of the right type that is not acceptable."""

class UnicodeError(ValueError):
    """Raised when bytes are not valid UTF-8."""

class _File(Generic[_T]):
    """An open file, of text or of bytes."""
    def read(self, size: int = -1, /) -> _T:
        """Reads up to `size`, or to the end."""
    def readinto(self, buffer, size: int = ..., /) -> int:
        """Reads into a buffer, and returns how many bytes came."""
    def readline(self, size: int = -1, /) -> _T:
        """Reads a line with its line break. It is empty at the end of the file."""
    def readlines(self) -> list[_T]:
        """Reads all the lines that are left."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Writes data, or a part of it, and returns how many bytes went."""
    def seek(self, offset: int, whence: int = 0, /) -> int:
        """Moves to a position, counted from the start (0), from here (1) or from the end (2)."""
    def tell(self) -> int:
        """The position, in bytes from the start."""
    def flush(self) -> None:
        """Sends what was written on to the storage."""
    def close(self) -> None:
        """Flushes the file and lets it go."""
    # only: unix
    def fileno(self) -> int:
        """The host's file descriptor."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *args) -> None: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __next__(self) -> _T: ...

Ellipsis: Any
"""The value of `...`."""

# not: esp8266
NotImplemented: Any
"""Returned by an operator method to let the other operand try."""

def __build_class__(body: Callable, name: str, /, *bases) -> type:
    """Makes a class. The `class` statement calls it."""

def __import__(name: str, globals=None, locals=None, fromlist=(), level: int = 0, /) -> Any:
    """Imports a module by name."""

def __repl_print__(value, /) -> None:
    """Shows a value as the prompt does."""

def abs(x: _T, /) -> _T:
    """The size of a number, without its sign."""

def all(iterable: Iterable, /) -> bool:
    """Whether no item is false."""

def any(iterable: Iterable, /) -> bool:
    """Whether some item is true."""

def bin(n: int, /) -> str:
    """An integer as binary digits, after `0b`."""

def callable(x, /) -> bool:
    """Whether a value can be called."""

def chr(code: int, /) -> str:
    """The character with a given code point."""

# not: esp8266
def compile(source, filename: str, mode: str, flags=0, dont_inherit=False, optimize=-1, /) -> Any:
    """Compiles text for `exec()` or `eval()` to run later."""

def delattr(obj, name: str, /) -> None:
    """Removes the attribute that a string names."""

def dir(obj=..., /) -> list[str]:
    """The names in an object, or in the current namespace."""

def divmod(a, b, /) -> tuple:
    """The pair `(a // b, a % b)`."""

def eval(source, globals: dict | None = None, locals: dict | None = None, /) -> Any:
    """The value of an expression given as text. It cannot see a function's variables."""

def exec(source, globals: dict | None = None, locals: dict | None = None, /) -> None:
    """Runs statements given as text. They cannot see a function's variables."""

# not: esp8266
def execfile(path: str, globals: dict | None = None, locals: dict | None = None, /) -> None:
    """Runs a file in the current namespace."""

def getattr(obj, name: str, default=..., /) -> Any:
    """Reads the attribute that a string names."""

def setattr(obj, name: str, value, /) -> None:
    """Sets the attribute that a string names."""

def globals() -> dict[str, Any]:
    """The dict that holds this module's variables."""

def hasattr(obj, name: str, /) -> bool:
    """Whether an object has the attribute that a string names."""

def hash(x, /) -> int:
    """The number by which dicts and sets file a value."""

def help(obj=..., /) -> None:
    """Prints what an object holds. `help('modules')` lists the firmware's modules."""

def hex(n: int, /) -> str:
    """An integer as hexadecimal digits, after `0x`."""

def id(x, /) -> int:
    """A number that tells objects apart. For one on the heap, its address."""

def input(prompt="", /) -> str:
    """Waits for a typed line, and returns it without its line break."""

def isinstance(obj, classes, /) -> bool:
    """Whether an object is of a class, or of one in a tuple of classes."""

def issubclass(cls, classes, /) -> bool:
    """Whether a class derives from another, or from one in a tuple."""

def iter(iterable: Iterable[_T], /) -> Iterator[_T]:
    """An iterator over a value's items."""

def len(x, /) -> int:
    """How many items a container has."""

def locals() -> dict[str, Any]:
    """The variables of a module or class body. A function's own are not in it."""

def max(first, /, *others, key: Callable | None = None, default=...) -> Any:
    """The largest of the arguments, or of one iterable."""

def min(first, /, *others, key: Callable | None = None, default=...) -> Any:
    """The smallest of the arguments, or of one iterable."""

def next(iterator: Iterator[_T], default=..., /) -> _T:
    """Takes one item from an iterator."""

def oct(n: int, /) -> str:
    """An integer as octal digits, after `0o`."""

def open(file, mode: str = "r", buffering: int = -1, encoding: str | None = None) -> _File[Any]:
    """Opens a file. Close it, or use `with`, for writes to reach the flash."""

def ord(character, /) -> int:
    """The code point of a character."""

def pow(base, exponent, modulus: int = ..., /) -> Any:
    """`base ** exponent`, reduced by the modulus if there is one."""

def print(*values, sep: str = " ", end: str = "\n", file=...) -> None:
    """Writes values as text. It takes no `flush`."""

def repr(x, /) -> str:
    """A value as text, as the prompt would show it."""

@overload
def round(x, /) -> int:
    """The nearest integer, or the nearest number with that many decimals."""

@overload
def round(x: _T, digits: int, /) -> _T: ...
def sorted(iterable: Iterable[_T], /, *, key: Callable | None = None, reverse: bool = False) -> list[_T]:
    """A new list of the items in order. Equal items may change places."""

def sum(iterable: Iterable, start=0, /) -> Any:
    """The total of the items."""
