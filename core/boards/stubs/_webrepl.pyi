"""The built-in part of `webrepl`."""

from typing import Any

def _webrepl(websocket, unused=..., /) -> Any:
    """A stream that asks for the password, then carries the prompt and files."""

def password(password: str, /) -> None:
    """Sets the password."""
