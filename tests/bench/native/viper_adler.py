# Adler-32 and Fletcher-16 of a buffer.
import micropython


@micropython.viper
def adler(data: ptr8, count: int) -> int:
    a = 1
    b = 0
    for i in range(count):
        a = (a + data[i]) % 65521
        b = (b + a) % 65521
    return a ^ (b << 8)


@micropython.viper
def fletcher(data: ptr8, count: int) -> int:
    low = 0
    high = 0
    i = 0
    while i < count:
        low = (low + data[i]) % 255
        high = (high + low) % 255
        i += 1
    return high << 8 | low


data = bytearray((i * 13 + 5) & 255 for i in range(8192))
total = 0
for turn in range(2000):
    data[turn] = total & 255
    total = (total + adler(data, len(data)) + fletcher(data, len(data))) & 0xFFFFFF
print(total)
