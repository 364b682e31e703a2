# Its values are small ints on a 64-bit desktop, and big ones on a board.
def make_table():
    table = []
    for value in range(256):
        for _ in range(8):
            value = (value >> 1) ^ 0xEDB88320 if value & 1 else value >> 1
        table.append(value)
    return table


def crc32(data, table):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    return crc ^ 0xFFFFFFFF


table, data = make_table(), bytes(range(256)) * 16
print(sum(crc32(data, table) for _ in range(600)))
