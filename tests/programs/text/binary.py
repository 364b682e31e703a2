# bytes and bytearray.
def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


show(
    lambda: (bytes(), bytes(3), bytes([1, 255]), bytes(range(3)), bytes(n for n in range(40)), bytes("é", "utf8")),
    lambda: bytes(-1),
    lambda: bytes([256]),
    lambda: bytes("a"),
    lambda: bytes(1, 2),
    lambda: (bytearray(2), bytearray(b"a'"), bytearray([1, 257]), bytearray(n for n in range(10))),
    lambda: bytearray("a"),
)
data = b"\x00ab\xff"
show(
    lambda: (data[1], data[-1], data[1:3], list(data), 97 in data, 300 in data, b"ab" in data, data + bytearray(1)),
    lambda: data[4],
    lambda: (data.find(98), data.rfind(b""), data.count(bytearray(b"a")), data.split(b"a"), data.upper()),
    lambda: data.find(256),
    lambda: data.find("a"),
    lambda: (data == bytearray(data), bytearray(data) == data, data < bytearray(b"\x01"), b"%s %r %d" % (b"a", b"b", 1)),
    lambda: (data.hex(), data.hex(":"), b"".hex(), bytes.fromhex("00 Ab\n"), bytearray.fromhex("ff")),
    lambda: bytes.fromhex("0 0"),
)
buffer = bytearray(b" a,b ")
show(
    lambda: (buffer.strip(), buffer.split(b","), buffer.partition(b","), buffer.replace(b"a", b"cc"), buffer.join([b"<", b">"])),
    lambda: buffer.split(bytearray(b",")),
    lambda: buffer * 2,
    lambda: 32 in buffer,
)
buffer[1:2] = b"long"
buffer[:1] = b""
buffer[2:2] = buffer
buffer += buffer
buffer.extend([1, 2])
buffer.append(3)
buffer[-1] = 0x1FF
print(buffer, len(buffer))
show(
    lambda: buffer[::-1],
    lambda: buffer.append("a"),
)
