import uctypes
from uctypes import ARRAY, BF_LEN, BF_POS, PTR

POINT = {"x": 0 | uctypes.INT16, "y": 2 | uctypes.UINT8}
PACKET = {
    "count": 0 | uctypes.UINT32,
    "mode": 4 | uctypes.BFUINT16 | 3 << BF_POS | 7 << BF_LEN,
    "signed_bits": 4 | uctypes.BFINT8 | 4 << BF_POS | 4 << BF_LEN,
    "wide": 8 | uctypes.INT64,
    "level": 16 | uctypes.FLOAT32,
    "name": (20 | ARRAY, 3 | uctypes.UINT8),
    "samples": (24 | ARRAY, 2 | uctypes.INT16),
    "origin": (28, POINT),
    "path": (32 | ARRAY, 2, POINT),
}
for layout in (uctypes.LITTLE_ENDIAN, uctypes.BIG_ENDIAN, uctypes.NATIVE):
    memory = bytearray(40)
    packet = uctypes.struct(uctypes.addressof(memory), PACKET, layout)
    packet.count, packet.mode, packet.wide, packet.level = 0xDEADBEEF, 0x1FE, -(1 << 40), 1.5
    packet.name[1], packet.samples[1], packet.origin.y, packet.path[1].x = 65, -2, 200, -300
    print(memory.hex(), uctypes.sizeof(packet), uctypes.sizeof(packet.path), len(bytes(packet.origin)))
    print(packet.count, packet.mode, packet.signed_bits, packet.wide, packet.level, packet.name, packet.samples[1])
    print([repr(part).split()[1] for part in (packet, packet.path)], packet.path[1].x)

pointer = bytearray(uctypes.addressof(memory).to_bytes(8, "little"))
links = uctypes.struct(uctypes.addressof(pointer), {"words": (PTR, uctypes.UINT16), "points": (PTR, POINT)})
print(links.words[1], links.points[7].y, int(links.words) == uctypes.addressof(memory))
uctypes.bytearray_at(uctypes.addressof(memory) + 1, 2)[1] = 0
print(uctypes.bytes_at(uctypes.addressof(memory), 4))

for misuse in (
    "packet.missing",
    "packet[0]",
    "packet.samples.x",
    "packet.samples[2]",
    "packet.origin = 1",
    "packet.path[0] = 1",
    "del packet.samples[0]",
    "packet.count = 'x'",
    "uctypes.sizeof(uctypes.UINT8)",
    "uctypes.sizeof({'a': 'b'})",
    "uctypes.sizeof((ARRAY,))",
    "uctypes.sizeof(packet, 0)",
    "uctypes.addressof(1)",
):
    try:
        exec(misuse)
    except Exception as error:
        print(repr(error))
