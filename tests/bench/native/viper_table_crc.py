# A table-driven CRC-16 and a plain sum. Each step waits for the last, so there is little to gain.
from array import array

import micropython


@micropython.viper
def crc16(data: ptr8, count: int, table: ptr16) -> int:
    crc = 0xFFFF
    for i in range(count):
        crc = (crc >> 8) ^ table[(crc ^ data[i]) & 255]
    return crc


@micropython.viper
def total(data: ptr8, count: int) -> int:
    result = 0
    for i in range(count):
        result += data[i]
    return result


table = array("H")
for value in range(256):
    for _ in range(8):
        value = (value >> 1) ^ 0xA001 if value & 1 else value >> 1
    table.append(value)
data = bytearray((i * 29) & 255 for i in range(10000))
result = 0
for turn in range(8000):
    data[turn] = result & 255
    result = crc16(data, len(data), table) + total(data, len(data))
print(result)
