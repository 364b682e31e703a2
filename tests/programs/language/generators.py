# Generators: sending, throwing, closing and delegating.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


def echo():
    received = None
    try:
        while received != "stop":
            try:
                received = yield received
            except KeyError as error:
                received = "caught " + repr(error)
        return "stopped"
    finally:
        print("cleanup")


def outer():
    result = yield from echo()
    yield result
    yield from [1, 2]
    return (yield from range(0))


for make in (echo, outer):
    running = make()
    show(lambda: running.send("too soon"))
    show(lambda: next(running))
    show(lambda: running.send(5))
    show(lambda: running.throw(KeyError("k")))
    show(lambda: running.send("stop"))
    print(list(running))
    show(lambda: next(running))
    running = make()
    next(running)
    show(running.close)
    running = make()
    next(running)
    show(lambda: running.throw(ValueError))


def stubborn():
    try:
        yield 1
    except GeneratorExit:
        yield 2


def leaks():
    yield next(iter(()))


def reenters():
    yield next(running)


def yields_everywhere(x):
    try:
        return [x, (yield 1), x + (yield 2), {(yield 3): (yield 4)}]
    finally:
        x = yield "finally"


def walk(tree):
    for branch in tree:
        if isinstance(branch, list):
            yield from walk(branch)
        else:
            yield branch


running = stubborn()
next(running)
show(running.close)
show(lambda: list(leaks()))
running = reenters()
show(lambda: next(running))
running = yields_everywhere(100)
for sent in (None, 10, 20, 30, 40, 50):
    show(lambda: running.send(sent))
print(list(walk([1, [2, [[3], []], 4], 5])), sum(x * y for x in range(4) for y in walk([1, [2]])))
