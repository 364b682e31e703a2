# board: pico
# Single-precision arithmetic and the math module.
import math
import struct


def show(label, action):
    try:
        print(label, "->", repr(action()))
    except Exception as e:
        print(label, "->", type(e).__name__ + ":", e)


def total(step, n):
    x = 0.0
    for _ in range(n):
        x += step
    return x


print(math.pi, math.e, math.tau)
for name in ("sqrt", "sin", "cos", "tan", "atan", "exp", "log", "log2", "log10", "tanh", "gamma"):
    print(name, [getattr(math, name)(x) for x in (0.5, 2, 10.25)])
print(math.sin(math.pi), math.cos(math.pi / 2), math.atan2(1, -2), math.pow(2, 0.5), 1.1**10)
print(math.degrees(1), math.radians(45), math.fmod(7.5, 2), math.frexp(0.1), math.modf(3.7))
print(total(0.1, 10), total(0.1, 1000), total(0.01, 100) == 1.0, 0.1 + 0.2 == 0.3)
print(16777216.0 + 1, float(123456789), int(1e10), int(1700000000 + 0.5), 16777217 == 16777216.0)
print(7.5 // 2, -7.5 % 2, 65535 * 3.3 / 65535, 27 - (14000 * 3.3 / 65535 - 0.706) / 0.001721)
print(struct.pack(">f", 0.1).hex(), struct.pack(">d", 0.1).hex(), struct.pack(">e", 0.1).hex())
big, tiny = 1e38, 1.2e-38
show("overflow", lambda: big * 10)
show("underflow by multiplying", lambda: tiny * 0.25)
show("underflow by dividing", lambda: tiny / 4)
show("underflow by subtracting", lambda: 1.3e-38 - tiny)
show("underflow by adding", lambda: -1.3e-38 + tiny)
show("exp(100)", lambda: math.exp(100))
show("sqrt(-1)", lambda: math.sqrt(-1))
show("log(0)", lambda: math.log(0))
show("1.0 / 0", lambda: 1.0 / 0)
show("int(inf)", lambda: int(big * 10))
show("int(nan)", lambda: int(float("nan")))
show("float(2**200)", lambda: float(2**200))
