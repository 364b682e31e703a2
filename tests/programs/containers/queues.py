# deque and heapq.
import heapq
from collections import deque


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


recent = deque("abcde", 3)
print(list(recent), len(recent), recent[0], recent[-1])
for step in range(7):
    (recent.append if step % 3 else recent.appendleft)(step)
    print(list(recent), recent[1])
recent[1] = "middle"
print(recent.pop(), recent.popleft(), list(recent), "middle" in recent, recent.pop(), bool(recent))
nothing = deque([1], 0)
nothing.appendleft(2)
print(list(nothing), len(nothing))

strict = deque([1, 2], 2, 1)
show(lambda: strict.append(3))
show(lambda: strict.appendleft(3))
show(lambda: strict[2])
show(lambda: recent.pop())
show(lambda: recent.popleft())
show(lambda: deque((), -1))
show(lambda: deque(()))

heap = [(n * 7) % 10 for n in range(12)]
heapq.heapify(heap)
print(heap)
for item in (4.0, -1, 7.0):
    heapq.heappush(heap, item)
print(heap, [heapq.heappop(heap) for _ in range(15)], heap)
show(lambda: heapq.heappop([]))
show(lambda: heapq.heappush((), 1))
show(lambda: heapq.heapify([(1, {}), (1, {1: 1})]))
