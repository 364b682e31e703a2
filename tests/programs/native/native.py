# Each loop runs long enough to be compiled, and then meets something new.
import micropython
@micropython.native
def total(items, start):
    for item in items:
        start += item
    return start


print(total(list(range(3000)) + [0.5, 1 << 40, True], 0), total("abc", ""), total(b"\1\2", 1 << 30))


def double(x):
    return 2 * x


@micropython.native
def calls(count):
    global double, abs
    result = 0
    for i in range(count):
        result += double(i) + abs(-i)
        if i == 1500:
            double = lambda x: 1
            abs = len and (lambda x: 0)
            for name in range(20):
                globals()["filler%d" % name] = name
    return result


print(calls(2000))


class Counter:
    def __init__(self):
        self.count = 0

    @micropython.native
    def add(self, amount):
        self.count += 100 // amount


class Other(Counter):
    count = property(lambda self: 1, lambda self, value: None)


@micropython.native
def methods(counters, amounts):
    for counter in counters:
        for amount in amounts:
            try:
                counter.add(amount)
            except ZeroDivisionError:
                print("zero at", counter.count)


methods([Counter(), Other()], [3] * 1500 + [0])


@micropython.native
def closures(count):
    step = 0

    def numbers():
        for i in range(count):
            yield i + step

    for number in numbers():
        step = number & 3
    return step, number


print(closures(1500))


@micropython.native
def deleted():
    x = 1
    del x
    return x


print(deleted())
