"""Values as JSON text, and back."""

from typing import Any

def dump(value, stream, /, *, separators: tuple | None = None) -> None:
    """Writes a value to a stream as JSON."""

def dumps(value, /, *, separators: tuple | None = None) -> str:
    """A value as JSON. It takes no `indent` or `sort_keys`."""

def load(stream, /) -> Any:
    """The value of the JSON in a stream. Raises `ValueError` if it is not valid."""

def loads(text, /) -> Any:
    """The value of JSON text. Raises `ValueError` if it is not valid."""
