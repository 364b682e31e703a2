# CRC-8 and a rolling hash.
import micropython


@micropython.native
def crc8(data):
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ 0x31 if crc & 0x80 else crc << 1) & 255
    return crc


@micropython.native
def rolling(data):
    value = 0
    for i in range(len(data)):
        value = (value * 31 + data[i]) % 1000003
    return value


data = bytearray((i * 7 + (i >> 3)) & 255 for i in range(2048))
total = 0
for turn in range(600):
    data[turn] = total & 255
    total += crc8(data) + rolling(data)
print(total)
