"""The old name of `asyncio`."""

from asyncio import *

__version__: tuple[int, int, int]
"""The package's version."""
