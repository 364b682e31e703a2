from . import tools
from .tools import rake as tool


def __getattr__(name):
    return "any " + name
