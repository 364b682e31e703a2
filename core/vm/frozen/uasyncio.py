"""The old name of `asyncio`."""


def __getattr__(name: str) -> object:
    import asyncio

    return getattr(asyncio, name)
