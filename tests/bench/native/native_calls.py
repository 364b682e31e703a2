# Calls from native code: to itself, to a bytecode function, and to built-ins.
import micropython


@micropython.native
def gcd(a, b):
    return gcd(b, a % b) if b else a


def clamp(value, low, high):
    return low if value < low else min(value, high)


@micropython.native
def run(count):
    total = 0
    seen = {}
    for i in range(1, count):
        value = clamp(gcd(i, 5040), 2, 1000)
        seen[value] = seen.get(value, 0) + 1
        total += abs(value - 50) + divmod(i, 7)[1]
    return total, len(seen)


print(run(800000))
