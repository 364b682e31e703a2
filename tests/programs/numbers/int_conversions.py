# Ints from and to text, bytes and floats, and what is refused.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


class Meters:
    def __init__(self, value):
        self.value = value

    def __int__(self):
        return self.value


big = 1 << 80
for text in ("12", " -0 ", "+1_000", "9" * 30, b"77", bytearray(b"-8"), "", "1.5", "0x10", "é"):
    show(lambda: int(text))
for text, base in (("0x1f", 0), ("0x1f", 16), ("zz", 36), ("12", 2), ("1", 1), ("1", 37), (5, 10)):
    show(lambda: int(text, base))
for value in (True, -2.9, 1e20, float("inf"), float("nan"), None, 1j, Meters(big), Meters(1.5)):
    show(lambda: int(value))
for value in (0, 127, 128, 256, -1, -128, -129, big - 1, big, -big, -big - 1):
    for length in (0, 1, 10, 11):
        show(lambda: value.to_bytes(length, "little", signed=value < 0))
show(lambda: (258).to_bytes(length=3))
show(lambda: (128).to_bytes(1, "big", signed=True))
show(lambda: (-1).to_bytes(4, "big"))
show(lambda: (1).to_bytes(-1, "big"))
for data in (b"", b"\x01\x02", b"\xff" * 4, bytes(20) + b"\x05", bytes(range(19))):
    print(int.from_bytes(data), int.from_bytes(data, "little"))
for left in (1, big):
    show(lambda: left // 0)
    show(lambda: left % 0)
    show(lambda: left / 0)
    show(lambda: divmod(left, False))
    show(lambda: left << -1)
    show(lambda: left >> big)
    show(lambda: left + "a")
    show(lambda: pow(left, 2, 0))
    show(lambda: pow(left, 2.0, 5))
    show(lambda: len(left))
show(lambda: 0 ** -1)
