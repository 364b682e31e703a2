# Arguments, closures and scopes.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


def everything(a, b=2, *rest, c, d=4, **others):
    return a, b, rest, c, d, sorted(others.items())


def plain(a, b):
    return a, b


show(lambda: everything(1, c=3))
show(lambda: everything(1, 2, 3, 4, c=5, e=6))
show(lambda: everything(*[1], *"xy", 7, **{"c": 0}, **{"z": 1}))
show(lambda: everything(b=1, a=2, c=3, d=None))
show(lambda: everything(1))
show(lambda: everything(c=1))
show(lambda: plain(1))
show(lambda: plain(1, 2, 3))
show(lambda: plain(1, a=2))
show(lambda: plain(1, 2, c=2))
show(lambda: plain(*1))
show(lambda: plain(**{1: 2}))
show(lambda: (1)())


def remembers(item, seen=[]):
    seen.append(item)
    return seen


def counter(step):
    count = 0

    def advance(times=1):
        nonlocal count
        count += step * times
        return count

    return advance, lambda: count


def too_early():
    read = lambda: later
    show(read)
    later = 1
    return read()


def traced(label):
    def decorate(function):
        return lambda *args, **keywords: (label, function(*args, **keywords))

    return decorate


@traced("outer")
@traced("inner")
def double(x):
    return 2 * x


remembers(1)
advance, peek = counter(5)
print(remembers(2), advance(), advance(times=2), peek(), counter(1)[0](), too_early(), double(x=4))
print([f() for f in [lambda: n for n in range(3)]], [f() for f in [lambda n=n: n for n in range(3)]])
print([(x, y) for x in range(3) if x for y in range(x)], {x: [x for x in range(x)] for x in range(3)})

level = "first"


def read_level():
    return level


def shadow_len():
    return len("abc")


print(read_level(), shadow_len())
globals()["level"] = "second"
len = lambda text: "shadowed"
print(read_level(), shadow_len())
del len, level
print(shadow_len())
show(read_level)

space = {"x": 1}
exec("def get(): return x\nx += 1", space)
print(space["get"](), eval("x + y", space, {"y": 10}), eval(compile("x * 2", "text", "eval"), {"x": 4}))
