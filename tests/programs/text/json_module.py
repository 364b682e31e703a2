# Reading and writing JSON, with the leniency of the board.
import io
import json
from collections import OrderedDict


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


show(
    lambda: json.dumps([None, True, 1, -2.5, 1 << 70, "a\"\\\n\x01'é", b"raw", (1,), {}, float("nan"), {3}]),
    lambda: json.dumps(OrderedDict([("b", 1), (2, [3, 4]), (None, False)]), separators=(",", ":")),
    lambda: json.dumps(1, separators=(",",)),
    lambda: json.dumps(1, indent=2),
)
for text in (
    ' {"a": [1, 2.5e1, -3, true, null, {"b": "\\u00e9\\n\\/"}]} ',
    "[1 2,,3}",
    '{"a" 1}',
    "123456789012345678901234567890",
    "",
    "[1",
    "]",
    "nul",
    '"open',
    "1 2",
    "{[]: 1}",
    "1-2",
    "1e",
    b'"\xff"',
):
    show(lambda: json.loads(text))


class Readings(list):
    pass


stream = io.StringIO()
json.dump({"r": Readings(["x" * 50] * 100)}, stream)
stream.seek(0)
show(
    lambda: json.load(stream) == {"r": ["x" * 50] * 100},
)
loop = []
loop.append(loop)
show(
    lambda: json.dumps(loop),
    lambda: len(json.loads("[" * 300 + "]" * 300)),
)
