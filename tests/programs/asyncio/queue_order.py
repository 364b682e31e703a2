# The queue agrees with a stable sort, across the wrap of the tick counter too.
import random
import time
from asyncio import Task, TaskQueue

random.seed(7)
queue, model, popped = TaskQueue(), [], 0
for number in range(600):
    choice = random.randrange(5)
    if choice < 3 or not model:
        task, offset = Task(None), random.randrange(-6, 6)
        queue.push(task, time.ticks_add(0, offset))
        model.append((offset, number, task))
    elif choice == 3:
        queue.remove(model.pop(random.randrange(len(model)))[2])
    else:
        first = min(model)
        model.remove(first)
        popped += queue.peek() is first[2] is queue.pop()
print(popped, len(model), all(queue.pop() is task for _, _, task in sorted(model)), queue.peek())
try:
    queue.pop()
except IndexError as error:
    print(error)
