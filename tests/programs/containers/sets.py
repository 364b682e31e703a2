# Sets and frozen sets, in the board's order.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


left, right = {1, 2, 3, 40}, frozenset([3, 40, 5])
print(left, right, set(), frozenset(), set("hello"), {n % 5 for n in range(20)})
for a, b in ((left, right), (right, left), (right, right), (left, {1, 2})):
    print(a | b, a & b, a - b, a ^ b, a == b, a != b, a < b, a <= b, a > b, a >= b)
print(left.union([9]), left.intersection(range(3)), left.difference([1], (2,)), left.symmetric_difference([1, 7]))
print(left.isdisjoint([7]), left.issubset(range(50)), left.issuperset([1, 1]), left == frozenset(left))

alias = left
left |= {6}
left &= {1, 2, 6, 7}
left -= {2}
left ^= {1, 8}
print(left, alias is left)
frozen = right
frozen |= {0}
print(frozen, right, {right: "found"}[frozenset([5, 40, 3])])

left.update([1], "a")
left.discard(99)
left.remove(1)
left.intersection_update([6, 8, "a"])
left.symmetric_difference_update([6, 7])
print(left.copy(), left.pop(), left, 7 in left, left.__contains__(0))
left.difference_update(left)
print(left, len(left), bool(left))

show(lambda: left.pop())
show(lambda: left.remove(1))
show(lambda: left.add([]))
show(lambda: left | [1])
show(lambda: hash(left))
show(lambda: right.add(1))
