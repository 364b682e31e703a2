# board: pico
# Bytes allocated by floats, small integers and big integers.
import math
import gc


def cost(label, make):
    gc.collect()
    gc.disable()
    before = gc.mem_alloc()
    kept = make()
    used = gc.mem_alloc() - before
    gc.enable()
    print(label, used)


def accumulate(n):
    total = 0.0
    for _ in range(n):
        total += 0.5
    return total


x, y, one, edge, big = 1.5, 2.25, 1, 0x3FFFFFFF, 1 << 100
cost("float literal", lambda: 1.5)
cost("float add", lambda: x + y)
cost("float polynomial", lambda: x * x * y + x * y + y)
cost("float negate", lambda: -x)
cost("float compare", lambda: x < y)
cost("float from int", lambda: float(one))
cost("float to int", lambda: int(y))
cost("float accumulate 100", lambda: accumulate(100))
cost("true divide", lambda: one / 3)
cost("math.sqrt", lambda: math.sqrt(x))
cost("math.floor", lambda: math.floor(x))
cost("round to 1 digit", lambda: round(y, 1))
cost("complex", lambda: complex(x, y))
cost("divmod", lambda: divmod(edge, 7))
cost("small int at edge", lambda: edge - one)
cost("small int overflows", lambda: edge + one)
cost("1 << 29", lambda: one << 29)
cost("1 << 30", lambda: one << 30)
cost("1 << 64", lambda: one << 64)
cost("1 << 1000", lambda: one << 1000)
cost("mask 0xFFFFFFFF", lambda: one & 0xFFFFFFFF)
cost("big add", lambda: big + big)
cost("big multiply", lambda: big * big)
cost("big to small by shift", lambda: big >> 90)
cost("big modulo", lambda: big % 1000)
cost("int.from_bytes small", lambda: int.from_bytes(b"\x01\x02", "big"))
cost("int.from_bytes big", lambda: int.from_bytes(b"\xff\x02\x03\x04", "big"))
