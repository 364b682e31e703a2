# A biquad in floats, and a moving median.
from array import array

import micropython


@micropython.native
def biquad(samples, out):
    z1 = z2 = 0.0
    for i in range(len(samples)):
        x = samples[i]
        y = 0.0675 * x + z1
        z1 = 0.135 * x + 1.143 * y + z2
        z2 = 0.0675 * x - 0.4128 * y
        out[i] = y
    return z1


@micropython.native
def medians(samples):
    result = []
    for i in range(2, len(samples)):
        a, b, c = samples[i - 2], samples[i - 1], samples[i]
        if a > b:
            a, b = b, a
        result.append(b if c > b else a if c < a else c)
    return result


samples = array("h", ((i * 37 + (i * i >> 3)) % 2000 - 1000 for i in range(1000)))
out = array("f", range(len(samples)))
total = 0
for turn in range(700):
    samples[turn] = turn
    total += int(biquad(samples, out)) + sum(medians(samples))
print(total)
