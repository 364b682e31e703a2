"""The interpreter itself."""

from typing import Any, Callable, Generic, Iterator, NoReturn, Self, TypeVar

_T = TypeVar("_T")

class _Implementation(tuple):
    """What `sys.implementation` is."""

    name: str
    """Always `"micropython"`."""

    version: tuple
    """MicroPython's version, as three numbers and a label."""

    _machine: str
    _build: str
    """The name of the board, or of its build."""

    _mpy: int
    """The version and processor of the `.mpy` files that it loads."""

    # only: rp2 esp32 unix
    _thread: str
    """`"GIL"` if threads take turns, else `"unsafe"`."""

class _Console(Generic[_T]):
    """A standard stream."""

    buffer: _Console[bytes]
    """The same stream, for bytes."""

    def read(self, size: int = -1, /) -> _T:
        """Waits for `size` characters."""
    def readinto(self, buffer, size: int = ..., /) -> int:
        """Fills a buffer, and returns the count."""
    def readline(self, size: int = -1, /) -> _T:
        """Waits for a line."""
    def readlines(self) -> list[_T]:
        """Reads lines until the input ends."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Writes, and returns the count of bytes."""
    def close(self) -> None:
        """Closes the stream. A board ignores it."""
    # only: unix
    def flush(self) -> None:
        """Sends on what was written."""
    # only: unix
    def fileno(self) -> int:
        """The host's file descriptor."""
    # only: unix
    def seek(self, offset: int, whence: int = 0, /) -> int:
        """Moves to a position, if the stream is a file."""
    # only: unix
    def tell(self) -> int:
        """The position, if the stream is a file."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *args) -> None: ...
    def __iter__(self) -> Iterator[_T]: ...

argv: list[str]
"""The script's name and arguments. It is empty on a board."""

byteorder: str
"""`"little"` or `"big"`: which end of a word comes first in memory."""

implementation: _Implementation
"""The name and version of MicroPython, and of the board."""

maxsize: int
"""The largest signed machine word."""

modules: dict[str, Any]
"""The modules loaded from files, by name."""

path: list[str]
"""The folders that `import` searches. `.frozen` stands for the firmware's own Python."""

platform: str
"""The name of the port, such as `"rp2"`."""

ps1: str
ps2: str
"""The prompt for a first line, or for a further one."""

stdin: _Console[str]
stdout: _Console[str]
stderr: _Console[str]
"""A standard stream. On a board, all three are the prompt's serial line."""

version: str
"""The versions of the language and of the firmware, as text."""

version_info: tuple[int, int, int]
"""The version of Python that MicroPython follows: 3.4.0."""

def exit(status=0, /) -> NoReturn:
    """Raises `SystemExit`. A board then goes to its prompt, or restarts the interpreter."""

def print_exception(exception: BaseException, file=..., /) -> None:
    """Prints an exception with its traceback."""

# only: unix
executable: str
"""The path of the interpreter."""

# only: unix
def atexit(function: Callable[[], Any] | None, /) -> Any:
    """Has one function called at the end, and returns the one before."""

# only: unix
def exc_info() -> tuple:
    """The class and value of the exception being handled, and `None`."""
