# Classes that derive from the containers.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


class Stack(list):
    def top(self):
        return self[-1]


class Defaults(dict):
    def __getitem__(self, key):
        return super().__getitem__(key) if key in self else 0


class Pair(tuple):
    pass


class Tags(set):
    def __init__(self, text):
        super().__init__(text.split(","))


stack = Stack([3, 1])
stack.append(2)
stack.sort()
print(stack, stack.top(), len(stack), stack == [1, 2, 3], [1, 2, 3] == stack, stack + [4], 2 in stack, stack * 2)
stack += [5]
print(type(stack), stack)
show(lambda: Stack().top())

counts = Defaults(a=1)
counts["b"] += 2
print(counts, counts["z"], counts == {"a": 1, "b": 2}, sorted(counts.items()))
pair = Pair("xy")
print(pair, ("w",) + pair, ("x", "y") == pair, ("a",) < pair, pair.index("y"), hash(pair) == hash(("x", "y")))
tags = Tags("a,b")
print(sorted(tags), tags | {"c"} == {"a", "b", "c"}, "a" in tags, isinstance(tags, set))
