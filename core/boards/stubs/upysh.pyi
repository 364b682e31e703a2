"""Shell commands for the prompt."""

from typing import Any

ls: Any
pwd: Any
clear: Any
man: Any
"""A command that runs when its name is typed."""

def cd(path: str, /) -> None:
    """Changes the current folder."""

def mkdir(path: str, /) -> None:
    """Makes a folder."""

def rmdir(path: str, /) -> None:
    """Removes an empty folder."""

def mv(old: str, new: str, /) -> None:
    """Moves a file."""

def head(f: str, n: int = 10) -> None:
    """Prints a file's first lines."""

def cat(f: str) -> None:
    """Prints a file."""

def cp(s: str, t: str) -> None:
    """Copies a file."""

def newfile(path: str) -> None:
    """Writes what you type to a file."""

def rm(d: str, recursive: bool = False) -> None:
    """Removes a file or a folder."""
