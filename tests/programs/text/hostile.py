# Sizes beyond any heap, and objects that change while they are in use.
import io
import json
import re
import struct
from array import array


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


def refused(*actions):
    for action in actions:
        try:
            action()
        except (MemoryError, RuntimeError, ValueError):
            print("refused")


huge = (1 << 30) - 1
refused(
    lambda: "ab" * huge,
    lambda: "a".center(huge),
    lambda: ("a" * 40000).replace("a", "b" * 40000),
    lambda: ("a" * 40000).join([""] * 40000),
    lambda: "%*d" % (huge, 1),
    lambda: "{:{}}".format("a", huge),
    lambda: ("{:" * 20000 + "}" * 20000).format(*[1] * 20000),
    lambda: struct.pack("1000000000x"),
    lambda: struct.unpack("300000000B", b""),
    lambda: io.BytesIO(huge),
    lambda: io.BytesIO().read(huge),
    lambda: re.compile("(?:" * 20000 + ")" * 20000),
)
far = io.BytesIO()
far.seek(huge)
refused(lambda: far.write(b"a"))


class Emptier:
    def __init__(self, victim):
        self.victim = victim

    def __repr__(self):
        self.victim.clear()
        return "0"


items = [1, 2, 3]
items.insert(1, Emptier(items))
show(
    lambda: json.dumps(items),
)


class Short:
    def __len__(self):
        return 4

    def __iter__(self):
        return iter([1, 2])


show(
    lambda: (bytes(Short()), array("h", Short())),
)
