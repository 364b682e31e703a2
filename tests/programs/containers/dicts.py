# Dicts, their views, their order, and OrderedDict.
from collections import OrderedDict


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


ages = dict([("ann", 3), ["bo", 5], "cd"], dee=7)
print(ages, len(ages), ages.keys(), ages.values(), ages.items(), len(ages.keys()), bool({}.items()))
print(ages.get("bo"), ages.get("x"), ages.get("x", 0), ages.setdefault("bo", 1), ages.setdefault("eve"))
print(ages.pop("c"), ages.pop("c", "gone"), ages.popitem(), ages)
print("bo" in ages.keys(), 5 in ages.values(), ("bo", 5) in ages.items(), [] in ages)
ages.update({1: 2}, bo=6)
ages.update(ages)
ages |= [(2, 3)]
print(ages, ages | {1: 0}, ages.copy() == ages, {1: 2} == {1: 3}, {1: 2} == {1.0: 2}, {} == [])
print(dict.fromkeys("abc"), dict.fromkeys(iter(range(3)), 0), {1: "int", 1.0: "float", True: "bool"})

squares = {}
for number in range(0, 200, 7):
    squares[number] = number * number
    if number % 3 == 0:
        del squares[number // 14 * 7]
        squares[number // 14 * 7] = None
print(squares)

ordered = OrderedDict([("z", 1), ("a", 2)], m=3)
ordered["z"] = 0
del ordered["a"]
ordered["a"] = 9
print(ordered, list(ordered.items()), ordered.copy().popitem(), isinstance(ordered, dict))
print(OrderedDict(a=1, b=2) == OrderedDict(a=1, b=2), OrderedDict(a=1, b=2) == OrderedDict(b=2, a=1))
print(OrderedDict(a=1) == {"a": 1}, OrderedDict.fromkeys("ab"))

show(lambda: {}["missing"])
show(lambda: {}.pop(1))
show(lambda: {}.popitem())
show(lambda: {[]: 1})
show(lambda: dict([(1, 2, 3)]))
show(lambda: dict([1]))
show(lambda: dict({}, {}))
show(lambda: hash({}.keys()))
show(lambda: int.__dict__.clear())
show(lambda: int.__dict__.setdefault("x"))
show(lambda: int.__dict__.update(x=1))
