"""File systems, and mounting them."""

from typing import Any, Iterator

def mount(filesystem=..., path: str = ..., /, *, readonly: bool = False, mkfs: bool = False) -> Any:
    """Puts a file system or a block device at a path. With no arguments, lists the mounts."""

def umount(path_or_filesystem, /) -> None:
    """Takes a file system away."""

class _Readable:
    """The methods that every file system has."""
    def open(self, path: str, mode: str, /) -> Any:
        """Opens a file."""
    def chdir(self, path: str, /) -> None:
        """Changes the current folder."""
    def getcwd(self) -> str:
        """The current folder."""
    def ilistdir(self, path: str = ..., /) -> Iterator[tuple]:
        """The name, kind and inode of each entry in a folder."""
    def stat(self, path: str, /) -> tuple[int, ...]:
        """Facts about a file, as from `os.stat`."""
    def statvfs(self, path: str, /) -> tuple[int, ...]:
        """Facts about the space, as from `os.statvfs`."""
    def mount(self, readonly: bool, mkfs: bool, /) -> None:
        """Called when it is mounted."""
    def umount(self) -> None:
        """Called when it is unmounted."""

class _Writable(_Readable):
    """The methods of a file system that can be changed."""
    def mkdir(self, path: str, /) -> None:
        """Makes a folder."""
    def rmdir(self, path: str, /) -> None:
        """Removes an empty folder."""
    def remove(self, path: str, /) -> None:
        """Removes a file."""
    def rename(self, old: str, new: str, /) -> None:
        """Moves a file or a folder."""

class VfsFat(_Writable):
    """FAT, which computers can read too. A power cut can damage it."""
    def __init__(self, device, /) -> None: ...
    @staticmethod
    def mkfs(device, /) -> None:
        """Formats a block device, and loses what was on it."""

class _LittleFs(_Writable):
    """The methods that both versions of littlefs share."""
    def __init__(
        self, device, /, *, readsize: int = 32, progsize: int = 32, lookahead: int = 32, mtime: bool = True
    ) -> None: ...
    @staticmethod
    def mkfs(
        device, /, *, readsize: int = 32, progsize: int = 32, lookahead: int = 32, mtime: bool = True
    ) -> None:
        """Formats a block device, and loses what was on it."""

class VfsLfs2(_LittleFs):
    """littlefs 2, which is made for flash and survives a power cut."""

# only: unix
class VfsLfs1(_LittleFs):
    """The first version of littlefs."""

# only: unix
class VfsPosix(_Writable):
    """The host's files, from a folder down."""
    def __init__(self, root: str = ..., /) -> None: ...

# only: unix
class VfsRom(_Readable):
    """Files that are read in place from memory."""
    def __init__(self, image, /) -> None: ...
