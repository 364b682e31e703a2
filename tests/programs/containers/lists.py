# List methods, operators and their errors.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


items = [3, 1, 2]
items.append(5)
items.extend((8, 9))
items.extend(items)
items.extend(n * n for n in range(3))
for place in (0, -1, 100, -100):
    items.insert(place, str(place))
print(items, len(items), items.count(1), items.index(2), items.index(2, 6), items.index(9, -7, -1))
print(items.pop(), items.pop(0), items.pop(-2), items)
items.remove(3)
items.reverse()
copy = items.copy()
items.clear()
print(items, copy, bool(items), bool(copy))

print([1, 2] + [3], [1, 2] * 3, 2 * [0], [1] * -1, [] * 5, [7] * True)
alias = items
items += "ab"
items *= 2
print(items, alias)
print([1, 2] < [1, 3], [1, 2] < [1], [] <= [], [2] > [1, 9], [1, [2]] == [1.0, [2]], [1] != (1,))
print(2.0 in [1, 2], True in [1], "a" not in ["b"], [1] in [[1]], None in [])

show(lambda: [].pop())
show(lambda: [1].pop(1))
show(lambda: [1][-2])
show(lambda: [1]["0"])
show(lambda: [1, 2][True])
show(lambda: [1].index(2))
show(lambda: [1].remove(2))
show(lambda: [1] + (2,))
show(lambda: [1] * 1.5)
show(lambda: 1.5 * [1])
show(lambda: [1] < (2,))
show(lambda: [1] < ["a"])
show(lambda: list(5))
show(lambda: list([], []))
show(lambda: hash([]))
show(lambda: list.append((), 1))
