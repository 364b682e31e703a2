# A 16-tap filter in fixed point, with clipping.
from array import array

import micropython


@micropython.viper
def fir(samples: ptr32, taps: ptr32, out: ptr32, count: int, length: int) -> int:
    peak = 0
    for i in range(count - length):
        total = 0
        for k in range(length):
            total += samples[i + k] * taps[k]
        total >>= 8
        if total > 4095:
            total = 4095
        out[i] = total
        if total > peak:
            peak = total
    return peak


samples = array("i", ((i * 37 + (i * i >> 3)) & 4095 for i in range(2048)))
taps = array("i", (1, 3, 7, 12, 19, 26, 31, 34, 34, 31, 26, 19, 12, 7, 3, 1))
out = array("i", samples)
result = 0
for turn in range(6000):
    samples[turn & 2047] = turn & 4095
    result += fir(samples, taps, out, len(samples), len(taps))
print(result, sum(out))
