# The order of evaluation, in chains, swaps and assignments that reuse their own variables.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


def noted(value):
    print("<%s>" % (value,), end="")
    return value


def chains(a, b, c):
    print(noted(a) < noted(b) <= noted(c), a == b != c, a < b > c, not a < b < c, a in [b] in [[b]])
    print("yes" if a < b < c else "no", a and b or c, a or b and c, (a if b else c) + (b or c))
    while a < b < c + 3:
        a += 1
    return a


for values in ((1, 2, 3), (2, 1, 3), (0, 0, 1), (1, 3, 2), (0.5, 1, 1.0)):
    print(chains(*values))


def swaps(a, b, c):
    a, b = b, a
    print(a, b, c)
    a, b, c = b, c, a
    print(a, b, c)
    a, b = b, a + b
    a, a = a, c
    print(a, b, c)
    a = b = c = a + b + c
    items = [1, 2, 0]
    place = 0
    place, items[place] = items[place], place
    items[0], items[items[0]] = items[items[0]], items[0]
    print(a, b, c, place, items)
    (a, b), c = c, a = [(4, 5), 6]
    print(a, b, c)
    a, *b, c = b = range(5)
    a, b = a = (b, a)
    print(a, b, c)


swaps(1, 2, 3)


def reuses(x):
    print(x + (x := 10) + x, [x, x := x + 1, x], x, (x, x := 0)[0] or x)
    x += (x := 5)
    return x, {noted("key"): noted("value")}


print(reuses(1))


class Box:
    def __init__(self):
        self.count = 0

    def __iadd__(self, amount):
        self.count += amount
        return self

    def __rsub__(self, other):
        return "reflected"


def augmented(n):
    box = alias = Box()
    box += 2
    table = {"k": [1]}
    table[noted("k")][noted(0)] += noted(5)
    [box][noted(0)].count *= 4
    n -= box
    print(alias.count, table, n)
    n = 2**29
    for _ in range(3):
        n += n
        print(n, -n, n >> 1, n // -7, n % -7, ~n)
    n = 7
    n **= 2
    n <<= 3
    n |= 5
    n ^= 0xFF
    n &= -2
    n //= 3
    n %= 100
    n /= 4
    return n


print(augmented(1))


def loops():
    seen = []
    for i in range(3):
        seen.append(i)
        i += 10
    for j in range(5, 0, -2):
        pass
    limit = 3
    for k in range(limit):
        limit = 0
    for m in range(2**30 - 2, 2**30 + 1):
        seen.append(m)
    return seen, i, j, k


def unpack(source):
    first, second = source
    return first, second


def unbound(flag):
    if flag:
        value = 1
    del value
    return flag


print(loops())
for source in ("ab", [1], (1, 2, 3), iter([1, 2]), iter("abc"), {1: 2, 3: 4}, None):
    show(lambda: unpack(source))
show(lambda: unbound(True))
show(lambda: unbound(False))
