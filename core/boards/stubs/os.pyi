"""Files and folders. There is no `os.path`, unless it is installed."""

from typing import Any, Iterator

from vfs import VfsFat as VfsFat
from vfs import VfsLfs2 as VfsLfs2
from vfs import mount as mount
from vfs import umount as umount

# only: unix
from vfs import VfsLfs1 as VfsLfs1

# only: unix
from vfs import VfsPosix as VfsPosix

# not: unix
class _Uname(tuple[str, ...]):
    """What `uname` returns."""

    sysname: str
    nodename: str
    release: str
    version: str
    machine: str
    """A name or a version of the firmware or the board."""

sep: str
"""What parts the folders of a path: `/`."""

def chdir(path: str, /) -> None:
    """Changes the current folder."""

def getcwd() -> str:
    """The current folder."""

def listdir(path: str = ..., /) -> list[str]:
    """The names in a folder."""

def ilistdir(path: str = ..., /) -> Iterator[tuple]:
    """The name, kind, inode and often size of each entry in a folder."""

def mkdir(path: str, /) -> None:
    """Makes one folder. Raises `OSError` if it is there already."""

def rmdir(path: str, /) -> None:
    """Removes an empty folder."""

def remove(path: str, /) -> None:
    """Removes a file."""

def unlink(path: str, /) -> None:
    """Removes a file, as `remove` does."""

def rename(old: str, new: str, /) -> None:
    """Moves a file or a folder."""

def stat(path: str, /) -> tuple[int, ...]:
    """A plain tuple about a file: its mode is at 0, its size at 6, its time of change at 8."""

def statvfs(path: str, /) -> tuple[int, ...]:
    """A plain tuple about a file system: its block size is at 0, its free blocks at 3."""

def urandom(size: int, /) -> bytes:
    """Random bytes, from the hardware where it can make them."""

# not: unix
def sync() -> None:
    """Writes everything that is pending to storage."""

# not: unix
def uname() -> _Uname:
    """The names and versions of the firmware and the board."""

# not: unix
def dupterm(stream, slot: int = 0, /) -> Any:
    """Copies the prompt to another stream, and returns the one before."""

# not: unix stm32
def dupterm_notify(stream, /) -> None:
    """Tells the prompt that its other stream has input."""

# only: unix
def errno(value: int = ..., /) -> Any:
    """Reads or sets the C library's error number."""

# only: unix
def getenv(name: str, default=None, /) -> Any:
    """The value of an environment variable, or `default`."""

# only: unix
def putenv(name: str, value: str, /) -> None:
    """Sets an environment variable."""

# only: unix
def unsetenv(name: str, /) -> None:
    """Removes an environment variable."""

# only: unix
def system(command: str, /) -> int:
    """Runs a shell command, and returns its status."""
