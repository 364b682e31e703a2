"""The package installer."""

from typing import Any

from micropython import const as const

requests: Any
sys: Any
"""A module that this one imports."""

def install(
    package: str,
    index: str | None = None,
    target: str | None = None,
    version: str | None = None,
    mpy: bool = True,
) -> None:
    """Downloads a package, and what it needs, into `lib`."""
