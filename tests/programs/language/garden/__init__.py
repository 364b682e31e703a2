# A package for imports.py.
print("loading", __name__)
from .tools import spade
