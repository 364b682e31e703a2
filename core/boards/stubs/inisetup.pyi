"""Prepares the file system at the first start."""

from typing import Any, NoReturn

def setup() -> Any:
    """Formats the flash, and writes `boot.py`."""

def check_bootsec() -> bool:
    """Makes sure that the flash is empty."""

def fs_corrupted() -> NoReturn:
    """Says again and again that the file system is damaged."""

# only: esp8266
def wifi() -> None:
    """Sets the access point's name and password."""
