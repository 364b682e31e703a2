# CRC-16/MODBUS, bit by bit.
import micropython


@micropython.viper
def crc16(data: ptr8, count: int, crc: int) -> int:
    for i in range(count):
        crc ^= data[i]
        for _ in range(8):
            if crc & 1:
                crc = (crc >> 1) ^ 0xA001
            else:
                crc >>= 1
    return crc


data = bytearray((i * 7 + (i >> 3)) & 255 for i in range(4096))
crc = 0xFFFF
for _ in range(1500):
    crc = crc16(data, len(data), crc)
print(crc)
