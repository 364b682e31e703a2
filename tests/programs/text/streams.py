# Streams in memory, and streams written in Python.
import io
import json


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


text = io.StringIO("één\ntwee\n\ndrie")
show(
    lambda: (text.read(2), text.tell(), text.readline(), text.readline(2), list(text), text.read(), text.read(1)),
    lambda: (text.seek(-4, 2), text.write("vier!"), text.seek(0), text.read(), text.seek(-99, 1)),
    lambda: text.seek(-1),
)

lent = b"abcdef"
data = io.BytesIO(lent)
target = bytearray(4)
show(
    lambda: (data.readinto(target), data.readinto(target, 1), target, data.write(b"XYZ", 2), data.write(b"123", 1, 1)),
    lambda: (data.seek(10), data.read(), data.write(b"!"), data.getvalue(), lent),
    lambda: data.readinto(b"fixed"),
    lambda: data.write(5),
)
with io.BytesIO(4) as grown:
    for number in range(200):
        grown.write(bytes([number]) * 3)
    grown.seek(0)
    print(grown.read() == grown.getvalue(), grown.tell())
show(
    lambda: grown.read(),
    lambda: grown.getvalue(),
    lambda: grown.close(),
)


class Port(io.IOBase):
    def __init__(self, incoming=b"", answer=1):
        self.incoming, self.answer, self.sent = list(incoming), answer, b""

    def write(self, data):
        self.sent += data[:1]
        return self.answer

    def readinto(self, buffer):
        if not self.incoming:
            return 0
        buffer[0] = self.incoming.pop(0)
        return self.answer


port = Port()
print("one byte", 1, file=port)
show(
    lambda: port.sent,
    lambda: json.load(Port(b'{"a": [1]} ')),
    lambda: json.load(Port(b"1", -5)),
    lambda: json.load(Port(b"1", 2)),
    lambda: json.load(Port(b"1", None)),
    lambda: json.load("no stream"),
)
