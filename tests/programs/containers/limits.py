# Sizes past the heap, nesting past the stack, and ranges at the ends of a machine word.
# The firmware crashes when it compares lists that hold themselves. Here that is a RuntimeError.
from collections import deque


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__)


TOP = 2**31 - 1
show(lambda: [0] * TOP)
show(lambda: (0, 0, 0) * TOP)
show(lambda: len([] * 1000))
show(lambda: deque((), TOP))
show(lambda: dict.fromkeys(range(TOP)))
show(lambda: list(range(TOP - 5, TOP, 3)))
show(lambda: list(range(-TOP + 2, -TOP, -TOP)))
show(lambda: (len(range(-TOP, TOP)), range(-TOP, TOP)[-1]))
show(lambda: ([1, 2, 3][::TOP], [1, 2, 3][-TOP:TOP], [1, 2, 3][::-TOP]))

first, second = [], []
first.append(first)
second.append(second)
table = {}
table[0] = table
show(lambda: repr(first))
show(lambda: first == second)
show(lambda: sorted([first, second]))
show(lambda: repr(table))
show(lambda: table == {0: table} == {0: {0: first}})
show(lambda: len(sorted(range(300), key=lambda n: n // 2)))
