# Every operator on values around each change of representation. Each line is a checksum of one operator.
edges = [0, 1]
for bits in (30, 64, 127):
    edges += [(1 << bits) - 1, 1 << bits]
edges += [3**130]
edges += [-value for value in edges[1:]]


def checksum(results):
    total = 0
    for result in results:
        text = str(result)
        total = (total * 31 + hash(text) + len(text)) % 1000003
    return total


for name, operator in (
    ("+", lambda a, b: a + b),
    ("-", lambda a, b: a - b),
    ("*", lambda a, b: a * b),
    ("divmod", lambda a, b: b and (a // b, a % b, divmod(a, b))),
    ("bits", lambda a, b: (a & b, a | b, a ^ b)),
    ("order", lambda a, b: (a < b, a <= b, a == b, a != b)),
):
    print(name, checksum(operator(a, b) for a in edges for b in edges))
counts = (0, 1, 16, 30, 32, 63, 64, 97, 128, 300)
print("shifts", checksum((a << n, a >> n) for a in edges for n in counts))
print("powers", checksum(a**n for a in edges for n in (0, 1, 2, 5)))
print("modular", checksum(pow(a, 77, m) for a in edges for m in edges[2::3]))
print("unary", checksum((-a, +a, ~a, abs(a), bool(a), int(str(a))) for a in edges))
print("round", checksum(round(a * 5, n) for a in edges for n in (1, -1, -12, -70)))

# A result that fits is a small int again.
big = 1 << 100
print([big - big + 5 is 5, big >> 98 is 4, big // big is 1, big % 7 is 2, big & 255 is 0])
print(1**big, 0**big, (-1) ** big, (-1) ** (big + 1), 2**-2, big / 2**98, big + 0.5)
print({big: "found"}[2**100], hash(big + 5), hash(-big - 5))
print(True + True, True & False, -True, ~False, big + True, True * big, divmod(True, 2), 2 * "ab", 2 * [0])
