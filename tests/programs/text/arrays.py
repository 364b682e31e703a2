# array and memoryview.
from array import array


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


for code in "bBhHiIqQ":
    print(array(code, [-1, 1 << 7, 1 << 15, 1 << 31, (1 << 63) + 5]))
show(
    lambda: (array("f", [0.5, 2]), array("d", [1e300]), array("h"), array("H", b"\x01\x02\x03"), array("O", [None, "a"])),
    lambda: array("z"),
    lambda: array("i", [1.5]),
)
samples = array("h", range(5))
show(
    lambda: (samples[1:3], samples[-1], len(samples), list(samples), samples + array("h", [9]), bool(array("b"))),
    lambda: samples[5],
    lambda: (samples == array("H", range(5)), samples == bytes(samples), array("B", [1]) < array("B", [2])),
    lambda: samples < samples,
    lambda: array("f") == array("f"),
)
samples.extend(array("h", [5, 6]))
samples.extend(n * 100 for n in range(12))
samples[1:15] = array("H", [7])
print(samples)

view = memoryview(samples)[1:][1:4]
view[0] = -5
view[1:] = view[:2]
show(
    lambda: (list(view), view.itemsize, samples, view.hex(), bytes(view), list(memoryview(view)), view == samples[2:5]),
    lambda: view + view,
)


class Slices:
    def __getitem__(self, index):
        return index


slice_of = Slices()


def assign(target, index, value):
    target[index] = value


show(
    lambda: assign(view, slice_of[:1], samples),
    lambda: assign(view, slice_of[:1], b"ab"),
    lambda: assign(samples, slice_of[:1], [1]),
    lambda: assign(memoryview(b"ab"), 0, 1),
    lambda: assign(memoryview(b"ab"), slice_of[:1], b"c"),
    lambda: memoryview(5),
)

# A view of the middle keeps the whole buffer alive.
tail = memoryview(bytearray(range(100)))[96:]
litter = [bytearray(100) for _ in range(20)]
print(bytes(tail))
