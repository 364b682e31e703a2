"""Reading a command line."""

from typing import Any

from collections import namedtuple as namedtuple

sys: Any
"""A module that this one imports."""

class ArgumentTypeError(BaseException):
    """Raised by a `type` function to refuse a value."""

class ArgumentParser:
    """Knows a program's options."""
    def __init__(self, *, description: str = "") -> None: ...
    description: str
    """What the help says of the program."""

    opt: list
    pos: list
    """The options, and the positional arguments."""

    def add_argument(self, *args: str, **kwargs) -> None:
        """Declares an option or a positional argument."""
    def usage(self, full: bool) -> None:
        """Prints how to call the program."""
    def parse_args(self, args: list | None = None) -> Any:
        """The values on the command line, as attributes."""
    def parse_known_args(self, args: list | None = None) -> tuple:
        """The values that it knows, and a list of the rest."""
