"""What the firmware was built with."""

def platform() -> str:
    """The versions of MicroPython, of the processor and of the C library, in one line."""

def python_compiler() -> str:
    """The C compiler that built the firmware."""

def libc_ver() -> tuple[str, str]:
    """The C library's name and version."""
