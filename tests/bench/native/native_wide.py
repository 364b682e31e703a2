# CRC-32 and a random generator, whose numbers are big ints on a 32-bit board and small ones on the desktop.
import micropython


@micropython.native
def crc32(data, table):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[(crc ^ byte) & 255] ^ (crc >> 8)
    return crc ^ 0xFFFFFFFF


@micropython.native
def scramble(data, seed):
    for i in range(len(data)):
        seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF
        data[i] = seed >> 16 & 255
    return seed


table = []
for value in range(256):
    for _ in range(8):
        value = (value >> 1) ^ 0xEDB88320 if value & 1 else value >> 1
    table.append(value)
data = bytearray(4096)
seed = 1
for _ in range(800):
    seed = scramble(data, seed ^ crc32(data, table) >> 4)
print(seed)
