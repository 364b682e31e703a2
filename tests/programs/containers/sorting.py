# The board's sort is not stable, and calls the key for every comparison.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


seed = 7


def draw(limit):
    global seed
    seed = (seed * 75 + 74) % 65537
    return seed % limit


calls = []


def first(pair):
    calls.append(pair[1])
    return pair[0]


for size in (0, 1, 2, 3, 5, 8, 13, 40):
    for reverse in (False, True):
        calls.clear()
        pairs = [(draw(4), place) for place in range(size)]
        pairs.sort(key=first, reverse=reverse)
        print([place for _, place in pairs], len(calls), calls[:12])

for items in (
    [draw(50) - 25 for _ in range(20)],
    [draw(9) / 2 - 2 for _ in range(12)],
    [0.0, -0.0, 1.0, -0.0, 0.0],
    [2.0, float("nan"), 1.0, 3.0, 0.5],
    [1, 1.0, True, 0, False, 0.0, 2**70],
    "pear fig Apple \u00e9clair a_rather_long_name fig".split(),
    [(draw(3), "xyz"[draw(3)], [draw(2)]) for _ in range(8)],
):
    print(sorted(items), sorted(items, reverse=True))

show(lambda: sorted([1, "a"]))
show(lambda: sorted([2, 1], None))
show(lambda: sorted([2, 1], key=None))
show(lambda: sorted([2, 1], order=1))
show(lambda: [2, 1].sort(abs))
show(lambda: sorted([2, 1], key=lambda item: 1 // 0))
