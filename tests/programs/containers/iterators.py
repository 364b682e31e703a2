# Ranges, and the iterators that wrap other iterables.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


for numbers in (range(4), range(2, 11, 3), range(5, -5, -4), range(3, 3), range(0, 5, -1)):
    print(numbers, list(numbers), len(numbers), bool(numbers), list(reversed(numbers)))
    print([n for n in range(-6, 12) if n in numbers], 2.0 in numbers, numbers.start, numbers.stop, numbers.step)
print(range(10)[-1], range(3) == range(3), list(range(2**30 - 1, 2**30 + 1)))


def letters():
    yield "a"
    yield "b"
    return "done"


class Squares:
    def __len__(self):
        return 3

    def __getitem__(self, index):
        if index >= 3:
            raise IndexError
        return index * index


class Backwards:
    def __reversed__(self):
        return "custom"


print(list(enumerate(letters(), start=5)), list(enumerate(iterable="x")), list(zip()), list(zip(letters(), Squares())))
print(list(map(pow, Squares(), [2, 2])), list(map(lambda c: c * 2, letters())))
print(list(filter(None, Squares())), list(filter(lambda n: n % 2, range(6))))
print(list(reversed(Squares())), list(reversed("abc")), reversed(Backwards()))
shared = iter(range(7))
print(list(zip(shared, shared)), next(shared, "empty"), iter(shared) is shared)

numbered = enumerate(letters())
for _ in range(3):
    show(lambda: next(numbered))
growing = [1]
for item in growing:
    if item < 4:
        growing.append(item + 1)
print(growing)

sources = [iter("a"), iter("")]
for item in map(lambda source: next(source), sources):
    print(item)
show(lambda: list(map(lambda source: next(source), sources)))
show(lambda: range(1, 2, 0))
show(lambda: range(1.5))
show(lambda: range(3)[3])
show(lambda: enumerate())
show(lambda: zip([], 1))
show(lambda: map(abs))
show(lambda: reversed(letters()))
show(lambda: next([]))
