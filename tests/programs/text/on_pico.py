# board: pico
# Where the Pico differs from the desktop: word size, error texts, match positions and a small heap.
import re
import struct
from array import array


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


show(
    lambda: (struct.calcsize("lP"), struct.calcsize("bq"), struct.pack("L", -1), memoryview(array("l")).itemsize),
    lambda: list(array("i", [1 << 30, -(1 << 31)])),
    lambda: "{!x}".format(1),
)
found = re.search(r"(\d+)(x)?", "é: 42")
show(
    lambda: (found.groups(), found.span(), found.start(1), found.end(1), found.span(2), re.match("", "").groups()),
    lambda: found.start(3),
    lambda: re.match(".*", "a" * 1000),
    lambda: "ab" * 200000,
    lambda: bytes(300000),
    lambda: bytearray(-1),
    lambda: struct.pack("300000x"),
)
