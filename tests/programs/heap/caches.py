# Each site runs again after what it looked up has changed.
import builtins
import gc


def size():
    return len("abc")


for step in range(4):
    print(size(), size())
    if step == 0:
        builtins.len = lambda _: "from builtins"
    elif step == 1:
        len = lambda _: "global"
    elif step == 2:
        del len, builtins.len


class Base:
    limit = 1

    def who(self):
        return "base"


class Child(Base):
    pass


def ask(obj):
    return obj.who(), obj.limit, Child.limit


child = Child()
for change in (
    lambda: None,
    lambda: setattr(Base, "who", lambda self: "patched"),
    lambda: setattr(Base, "limit", 2),
    lambda: setattr(Child, "who", lambda self: "child"),
    lambda: setattr(Child, "limit", 3),
    lambda: setattr(Child, "who", staticmethod(lambda: "static")),
    lambda: setattr(child, "who", lambda: "own"),
    lambda: setattr(child, "limit", 4),
    lambda: delattr(child, "who"),
    lambda: delattr(Child, "who"),
    lambda: delattr(Child, "limit"),
):
    change()
    print(ask(child), ask(child), ask(Base()))


def make(n):
    class Passing:
        value = n

        def get(self):
            return n

    return Passing


for n in range(4):
    cls = make(n)
    print(cls.value, cls().get())
    cls = None
    gc.collect()


class Late:
    pass


def store(obj):
    obj.x = 1


late = Late()
store(late)
store(late)
Late.x = property(None, lambda self, value: print("setter", value))
store(late)

code = compile("total = total + 1", "counter", "exec")
spaces = [{"total": 0}, {"total": 10}]
for n in range(5):
    exec(code, spaces[n % 2])
print([space["total"] for space in spaces])
