# The struct module.
import struct


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


show(
    lambda: [struct.calcsize(form) for form in ("", "bh", "<bh", "bi", "3sH", ">2x3h", "b0i", "!lq")],
)
for form in ("<bBhHiIqQ", ">bBhHiIqQ", "bBhHiIqQ"):
    packed = struct.pack(form, -1, 257, -2, 65535, -(1 << 31), (1 << 32) - 1, -(1 << 63), (1 << 64) - 1)
    print(packed.hex(), struct.unpack(form, packed))
show(
    lambda: (struct.pack(">fd", 1.5, -2), struct.unpack("<fd", struct.pack("<fd", 0.25, 1e100))),
)
halves = (0, -1.5, 65504, 6e-8, 1e-5, 0.1, 1e-10, float("inf"), 1e30)
show(
    lambda: [struct.unpack("<e", struct.pack("<e", number))[0] for number in halves],
    lambda: (struct.pack("3s2sx", b"a", "xyz"), struct.unpack("2sxB", b"ab\0\1"), struct.pack("<2h", 1), struct.pack("b", 1, 2)),
)
buffer = bytearray(b"......")
struct.pack_into(">xH", buffer, 1, 0x4142)
struct.pack_into("B", buffer, -1, 0x21)
show(
    lambda: (buffer, struct.unpack_from("<H", buffer, 2), struct.unpack_from("B", memoryview(buffer)[3:], -1)),
    lambda: struct.unpack("<I", b"abc"),
    lambda: struct.unpack_from("B", buffer, -7),
    lambda: struct.pack_into("H", buffer, 5, 1),
    lambda: struct.pack_into("B", b"a", 0, 1),
    lambda: struct.pack("z", 1),
    lambda: struct.pack("=h", 1),
    lambda: struct.calcsize("2"),
    lambda: struct.pack("i", 1.5),
    lambda: struct.pack("2s", 1),
)
