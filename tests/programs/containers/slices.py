# Every small slice of lists, tuples and ranges, read, assigned and deleted.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


ends = (None, -7, -2, 0, 1, 4, 9)
for start in ends:
    for step in (None, 2, -1, -3):
        print([list(range(5))[start:stop:step] for stop in ends])
        print([range(1, 11, 2)[start:stop:step] for stop in ends])
    print([(0, 1, 2, 3, 4)[start:stop] for stop in ends])
    for source in ((), [7], (7, 8, 9, 10), None):
        results = []
        for stop in ends:
            items = list(range(5))
            if source is None:
                del items[start:stop]
            else:
                items[start:stop] = source
            results.append("".join(map(str, items)))
        print(results)

items = [1, 2, 3]
items[1:2] = items
print(items)
items[:] = items
print(items)


class Spy:
    def __getitem__(self, index):
        return index


part = Spy()[1:-1:2]
print(part, part.start, part.stop, part.step, part.indices(10), Spy()[::-1].indices(0), Spy()[:, 1])


def assign(index, value):
    items[index] = value


show(lambda: items[::0])
show(lambda: items["a":])
show(lambda: (1, 2)[::2])
show(lambda: assign(Spy()[::2], [1]))
show(lambda: assign(Spy()[:], "ab"))
show(lambda: slice(1, 2))
show(lambda: hash(part))
