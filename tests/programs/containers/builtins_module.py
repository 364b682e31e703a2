# The built-in functions.
import builtins


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


print(abs(-3), abs(-(2**30)), abs(-1.5), all([]), all([1, 0]), any([]), any(n > 1 for n in range(3)))
print(bin(5), bin(-5), hex(255), hex(-(2**70)), oct(8), divmod(-7, 2), repr("it's"), len("\u00e9"))
for code in (0, 0x7F, 0x80, 0x7FF, 0x800, 0xFFFF, 0x10000, 0x10FFFF):
    print(chr(code).encode(), ord(chr(code)) == code)
print(ord(b"\xff"), callable(len), callable(int), callable(1), id(show) == id(show), id(1) == id(2))
print(max(1, 2), min(1, 1.0), max(1.0, 1), max("abc"), min([3, -4], key=abs), max(1, -5, 3, key=abs), min([], default=0))
print(sum([1, 2], 10), sum([0.5, 0.25, 1]), sum([[1], [2]], []), sum([2**30 - 1] * 3), sum(()))
print(isinstance(1, (str, int)), isinstance(True, int), issubclass(KeyError, LookupError), issubclass(int, ()))


class Thing:
    size = 1

    @property
    def missing(self):
        raise AttributeError

    @property
    def broken(self):
        raise ValueError("broken")

    def method(self):
        return "called"


class Listed:
    def __dir__(self):
        return ["only"]


thing = Thing()
print(setattr(thing, "colour", "red"), thing.colour, getattr(thing, "method", None)(), getattr(thing, "missing", 0))
print(hasattr(thing, "size"), hasattr(thing, "missing"), delattr(thing, "colour"), hasattr(thing, "colour"))
print(dir(Listed()), dir([]), sorted(name for name in dir(Thing) if name[0] != "_"), "thing" in dir())
print(globals()["thing"] is thing, locals() is globals())
builtins.answer = 42
print(answer)
help(1)

show(lambda: hasattr(thing, "broken"))
show(lambda: getattr(thing, "absent"))
show(lambda: getattr(thing, 1))
show(lambda: delattr(thing, "size"))
show(lambda: chr(-1))
show(lambda: chr(0x110000))
show(lambda: ord("ab"))
show(lambda: ord(1))
show(lambda: max([]))
show(lambda: min(1))
show(lambda: sum(["a"]))
show(lambda: len(1))
show(lambda: abs("a"))
show(lambda: isinstance(1, 2))
show(lambda: issubclass(1, int))
