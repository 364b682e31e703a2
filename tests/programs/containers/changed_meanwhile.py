# Containers that a callback empties or grows while a built-in works on them. The firmware may crash on
# these, so the output claims only that each one ends, and leaves a container that can still be used.
import heapq
from collections import OrderedDict, deque


class Meddler:
    def meddle(self):
        global turns
        turns += 1
        if turns == due:
            change(target)

    def __eq__(self, other):
        self.meddle()
        return False

    def __lt__(self, other):
        self.meddle()
        return turns % 2 == 0

    def __hash__(self):
        self.meddle()
        return 1

    def __int__(self):
        self.meddle()
        return 5

    def __repr__(self):
        self.meddle()
        return "meddler"


def empty(container):
    while container:
        container.popitem() if isinstance(container, dict) else container.pop()
    if hasattr(container, "clear"):
        container.clear()


def grow(container):
    if hasattr(container, "extend"):
        container.extend(Meddler() for _ in range(20))
    else:
        container.update((n, n) for n in range(20))


M = Meddler()
ON_LISTS = (
    "target.sort()",
    "heapq.heapify(target)",
    "heapq.heappop(target)",
    "heapq.heappush(target, M)",
    "target.remove(M)",
    "target.count(M)",
    "target == [M] * 6",
    "target[M]",
    "target[M] = M",
    "target[M:M] = target",
    "target[M::-1]",
    "target[:M]",
    "target.pop(M)",
    "target.insert(M, M)",
    "target * M",
    "min(target)",
)
ON_DICTS = ("target[M] = 1", "target.pop(M, 0)", "target.setdefault(M)", "target == target.copy()", "dict(target)")
ON_SETS = ("target.add(M)", "target.discard(M)", "target.intersection_update([M, M])", "target ^ target")

for make, actions in (
    (list, ON_LISTS),
    (dict.fromkeys, ON_DICTS),
    (lambda keys: OrderedDict(zip(keys, keys)), ON_DICTS),
    (set, ON_SETS),
    (lambda items: deque(items, 6), ("target[M]", "target[M] = 1", "M in target")),
):
    for action in actions + ("repr(target)",):
        code = compile(action, "action", "exec")
        usable = True
        for change in (empty, grow):
            for turn in (1, 3):
                turns = due = 0
                target = make([Meddler() for _ in range(6)])
                turns, due = 0, turn
                try:
                    exec(code)
                except (IndexError, ValueError, RuntimeError):
                    pass
                due = 0
                usable = usable and len(list(target)) == len(target) and len(repr(target)) > 0
        print(action, usable)
