"""Cooperative tasks. As on the board, the parts besides `core` take no heap until they are used."""

from .core import *

__version__ = (3, 0, 0)

_PARTS = (
    ("funcs", ("gather", "wait_for", "wait_for_ms")),
    ("event", ("Event", "ThreadSafeFlag")),
    ("lock", ("Lock",)),
    ("stream", ("StreamReader", "StreamWriter", "open_connection", "start_server")),
)


def __getattr__(name: str) -> object:
    for part, names in _PARTS:
        if name in names:
            value = globals()[name] = getattr(__import__(part, globals(), None, (name,), 1), name)
            return value
    raise AttributeError(name)
