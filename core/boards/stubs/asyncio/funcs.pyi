"""Waiting for several things, or for a limited time."""

from typing import Any

core: Any
"""The module `asyncio.core`."""

async def wait_for(aw, timeout: float | None) -> Any:
    """The result of `aw`. After `timeout` seconds, cancels it and raises `TimeoutError`."""

async def wait_for_ms(aw, timeout: int | None) -> Any:
    """The result of `aw`. After `timeout` milliseconds, cancels it and raises `TimeoutError`."""

async def gather(*aws, return_exceptions: bool = False) -> list:
    """Runs coroutines and tasks side by side, and lists their results."""
