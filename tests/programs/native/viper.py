import micropython
import gc
from array import array


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


@micropython.viper
def conversions(number: int, truth: bool, address: ptr8):
    return number, truth, address[0], bool(number), int(truth), uint(number & 255), int(ptr(None))


print(conversions(-3, [0], b"a"), conversions(True, "", memoryview(b"abc")[2:]))
show(lambda: conversions(1.5, 0, b"a"))
show(lambda: conversions(1, 0, []))
show(lambda: conversions(1, 0))
show(lambda: conversions(1, 0, address=b"a"))
show(lambda: conversions.__name__)
print(conversions)


@micropython.viper
def nothing() -> int:
    pass


@micropython.viper
def no_truth() -> bool:
    return


@micropython.viper
def ignored_default(x=1):
    return x


print(nothing(), no_truth())
show(ignored_default)


# These words have the bits of the interpreter's own signals.
@micropython.viper
def signals(out):
    for word in range(14, 200, 16):
        copy = word
        out.append(copy + 0)


seen = []
signals(seen)
print(seen)


@micropython.viper
def divisions(a: int, b: int):
    return a // b, a % b, a // 7, a % 7, a // 8, a % 8


for a in (-17, -14, 0, 17):
    print([divisions(a, b) for b in (5, -5)])


class Box:
    @micropython.viper
    def fill(self, count: int):
        global last
        self.count = count
        self.items[count] = count > 1
        last = count * 2
        print(count, [count, None], {count}, sep=" / ")


box = Box()
box.items = {}
box.fill(2)
print(box.count, box.items, last)


@micropython.viper
def only_the_pointer_is_left(count: int, ones) -> int:
    words = ptr32(array("i", range(8)))
    total = 0
    for i in range(count):
        junk = array("i", ones)
        if i % 50 == 0:
            gc.collect()
        total += words[i & 7]
    return total


print(only_the_pointer_is_left(400, [-1] * 8))


@micropython.viper
def unwinding(count: int) -> int:
    total = 0
    for i in range(count):
        try:
            total += i
            if i % 7 == 3:
                raise ValueError
            if i % 5 == 1:
                continue
        except ValueError:
            total ^= 1
        finally:
            total += 2
    return total


print(unwinding(500))
