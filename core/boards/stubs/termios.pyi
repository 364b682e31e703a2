"""Settings of a terminal or a serial port."""

B9600: int
B57600: int
B115200: int
B230400: int
B460800: int
B500000: int
B576000: int
B921600: int
B1000000: int
B1152000: int
"""A speed in baud."""

TCSANOW: int
"""Apply the settings at once."""

def tcgetattr(fd: int, /) -> list:
    """A terminal's settings."""

def tcsetattr(fd: int, when: int, settings: list, /) -> None:
    """Changes a terminal's settings."""

def setraw(fd: int, /) -> None:
    """Has a terminal pass every byte on untouched."""
