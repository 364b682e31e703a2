# Rewires a graph of mixed objects at random, and checks that no collection harms what it can reach.
import gc

state = 2024


def rand(n):
    global state
    state = (state * 75 + 74) % 65537
    return state % n


class Node:
    def __init__(self, tag):
        self.tag = tag
        self.next = None


def counter(tag):
    held = [tag * 0.5]
    while True:
        yield held[0]


def closure(tag):
    text = "closure %d" % tag
    return lambda: text


KINDS = (
    (lambda t: [t] * (t % 9 + 1), lambda v, t: v == [t] * (t % 9 + 1)),
    (lambda t: {"k%d" % t: t / 4}, lambda v, t: v["k%d" % t] == t / 4),
    (lambda t: t << 70, lambda v, t: v >> 70 == t),
    (lambda t: bytearray([t & 255] * 33), lambda v, t: sum(v) == (t & 255) * 33),
    (lambda t: memoryview(bytes([t & 255]) * 40)[20:], lambda v, t: v[19] == t & 255),
    (lambda t: {t, (t, "x%d" % t)}, lambda v, t: (t, "x%d" % t) in v),
    (counter, lambda v, t: next(v) == t * 0.5),
    (closure, lambda v, t: v() == "closure %d" % t),
    (lambda t: ValueError("bad %d" % t), lambda v, t: v.args == ("bad %d" % t,)),
)

roots = [None] * 12
checked = 0
for tag in range(400):
    node = Node(tag)
    node.kind = rand(len(KINDS))
    node.value = KINDS[node.kind][0](tag)
    node.next = roots[rand(12)]
    roots[rand(12)] = node
    other = roots[rand(12)]
    if other:
        other.next = (None, node, other)[rand(3)]
    if rand(10) == 0:
        gc.collect()
    node = roots[rand(12)]
    for _ in range(4):
        if node:
            assert KINDS[node.kind][1](node.value, node.tag), node.tag
            checked += 1
            node = node.next
print(checked)
