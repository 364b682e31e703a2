# Overwrites a few words of live objects, and then uses them in every way. Anything may raise, or never end.
# corruption.rs runs it with many seeds.
import _asyncio
import _thread
import array
import binascii
import collections
import cryptolib
import deflate
import framebuf
import gc
import hashlib
import heapq
import io
import json
import machine
import micropython
import random
import re
import select
import struct
import sys
import uctypes

STACK, HEAP = 0x1E000000, 0x20000000
MARKERS = [number << 4 | 14 for number in range(12)]
EXTREMES = [0, 1, 2, 3, 4, 255, 0xFFFF, 0x10000, 0x3FFFFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF, -16, -4, -2, -1]
METHODS = """append appendleft extend insert pop popleft popitem remove index count sort reverse copy get update
setdefault items add discard union split rsplit splitlines join strip replace find rfind partition center format
encode decode hex to_bytes indices read readline readinto write seek getvalue any match search sub group groups
span digest encrypt decrypt fill pixel scroll value on send throw pend_throw getter locked release close clear
push peek done cancel register unregister modify ipoll flush tell"""


class Base:
    def method(self, *args, named=1):
        return self.first

    @property
    def computed(self):
        return self.first


class Derived(Base, list):
    def __init__(self):
        super().__init__((1, 2))
        self.first = self.second = 1


def outer(kept):
    return lambda other=2, *, named=3: (kept, other, named)


def counting(items):
    total = 0
    for item in items:
        try:
            with io.BytesIO() as stream:
                total += yield [item, total, stream]
        except TypeError:
            yield from items
        finally:
            total = lambda: item


def started(iterator, steps=1):
    for _ in range(steps):
        next(iterator)
    return iterator


def raised():
    try:
        [][0]
    except IndexError as error:
        return error


def inflating():
    stream = deflate.DeflateIO(io.BytesIO(b"\xcbH\xcd\xc9\xc9W\xc8@'\x01"), deflate.RAW)
    stream.read(2)
    return stream


def queued(wants_task):
    queue = _asyncio.TaskQueue()
    for time in (5, 1, 9, 1):
        queue.push(_asyncio.Task(counting([1]), globals()), time)
    return queue.peek() if wants_task else queue


def polling():
    poller = select.poll()
    poller.register(micropython.RingIO(4))
    return poller


def opened():
    if sys.platform == "linux":
        return sys.stdin
    file = open("scribbled.txt", "w+")
    file.write("one\ntwo")
    return file


def module():
    return sys if random.getrandbits(1) else __import__("__main__")


MAKERS = [
    lambda: [3, 1.5, "text", [2]],
    lambda: [5, 3, 9],
    lambda: tuple([1, "two", (3,)]),
    lambda: {"a": 1, 2: [3], (4,): 5},
    lambda: collections.OrderedDict(a=1, b=2),
    lambda: {1, "b", 2.5},
    lambda: frozenset((1, 2)),
    lambda: {"a": 1}.items(),
    lambda: collections.deque((1, 2), 4),
    lambda: collections.namedtuple("Pair", "first second")(1, 2),
    lambda: sys.implementation,
    lambda: range(2, 20, 3),
    lambda: type("Slicer", (), {"__getitem__": lambda _, part: part})()[1:3],
    lambda: "gr\xfcn %s {} " * 2,
    lambda: "12 34" * 2,
    lambda: b"<h 2b\n" * 2,
    lambda: bytearray(b"a,b\n" * 4),
    lambda: array.array("h", (1, 2, 3, 4)),
    lambda: array.array("O", ([], 2)),
    lambda: memoryview(bytearray(16))[2:],
    lambda: 3 << random.choice((30, 62, 126, 300)),
    lambda: -(7 << random.choice((30, 62, 126, 300))),
    lambda: 5 ** random.randrange(14, 99),
    lambda: random.random(),
    lambda: complex(1, random.random()),
    lambda: Derived(),
    lambda: Derived,
    lambda: Base(),
    lambda: Base.computed,
    lambda: Derived().method,
    lambda: super(Derived, Derived()),
    lambda: staticmethod(outer),
    lambda: list.append,
    lambda: len,
    lambda: outer,
    lambda: outer([1]),
    lambda: counting,
    lambda: counting([1, 2]),
    lambda: started(counting([1, 2, 3])),
    lambda: started(counting("abc"), 2),
    lambda: compile("1 + 1", "code", "eval"),
    raised,
    module,
    lambda: started(iter(random.choice(([1, 2], (1, 2), "\xfcb", b"ab", {1: 2, 3: 4}, {1, 2}, range(5))))),
    lambda: iter(random.choice((bytearray(3), collections.deque((1, 2), 4)))),
    lambda: enumerate([1, 2]),
    lambda: zip([1, 2], "ab"),
    lambda: map(abs, [1, 2]),
    lambda: filter(None, [1, 2]),
    lambda: reversed([1, 2]),
    lambda: io.StringIO("one\ntwo"),
    lambda: io.BytesIO(bytearray(b"[1, 2]")),
    lambda: sys.stdout,
    lambda: re.compile("(a+|b)*[c-e]"),
    lambda: re.match("(a)(b)?", "ab"),
    lambda: random.choice((hashlib.md5, hashlib.sha1, hashlib.sha256))(b"abc"),
    lambda: cryptolib.aes(bytes(16), 2, bytes(16)),
    inflating,
    lambda: micropython.RingIO(8),
    lambda: framebuf.FrameBuffer(bytearray(128), 8, 8, random.randrange(7)),
    lambda: uctypes.struct(id(METHODS), {"first": uctypes.UINT16, "second": (uctypes.ARRAY, uctypes.INT8 | 2)}),
    lambda: uctypes.struct(id(METHODS), (uctypes.ARRAY, 2, {"first": (uctypes.PTR, uctypes.UINT8)})),
    lambda: machine.Signal(machine.Pin(2) if hasattr(machine, "Pin") else machine.PinBase()),
    lambda: machine.Pin(3) if hasattr(machine, "Pin") else machine.mem16,
    _thread.allocate_lock,
    lambda: _asyncio.Task(counting([1]), globals()),
    lambda: queued(random.getrandbits(1)),
    polling,
    opened,
]

STATEMENTS = """repr(x); str(x); '%s %d' % (x, x); '{:>9}{:x}'.format(x, x); '{:.3f}'.format(x); x % (1,); len(x); hash(x); not x
x == y; x < y; x == x; y in x; 1 in x; x + y; x + x; x - y; x * 2; x * x; 2 * x; x // y; y % x; x // 3; 9 // x; x / y; -x; ~x
x | y; x & y; x << 3; x >> 70; x**2; pow(3, x, y); pow(x, 5, x); divmod(y, x); round(x); round(x, -2); int(x); float(x); abs(x); x += y
x % y; y // x; x ^ y; x * y; x**0.5; round(x, 3); pow(x, y, y); x.to_bytes(50); '%x %e' % (x, x); '{:,}'.format(x)
x[0]; x[-1]; x[1:]; x[::-1]; x['a']; x[y]; y[x]; x[0] = y; x[1:2] = y; x[:1] = x; x['b'] = 1; del x[0]; x[0].first[0]
x.first; x.second[1]; x.first = y; x.new = 1; del x.second; x.computed; x.method(); x.__dict__; x.__name__; x.args; x.__class__()
x(); x(y); x(1, named=2); outer(*x); outer(**x); next(x); next(x, y); x.send(1); a, b = x; a, *b = x; [0 for _ in x]
list(x); tuple(x); set(x); dict(x); sorted(x); sum(x); max(x); bytes(x); bytearray(x); list(zip(x, x)); list(reversed(x))
isinstance(y, x); isinstance(x, Base); type('New', (x,), {})(); type('New', (type(x),), {})(); eval(x); raise x
sys.print_exception(x, io.StringIO()); json.dumps(x); json.loads(x); json.load(x); struct.unpack(x, y); struct.pack('q', x)
binascii.hexlify(x); heapq.heappush(x, 1); heapq.heappop(x); re.match(x, 'aabc'); re.sub('a', x, 'aba'); ','.join(x)
x.text('ab', 0, 0); x.blit(x, 1, 1); x.ellipse(3, 3, 2, 2, 1, True); uctypes.sizeof(x); x.poll(0); hashlib.md5(x); gc.collect()"""


def attempt(action, *args):
    try:
        action(*args)
    except BaseException:
        pass


def garbage(objects):
    other = id(random.choice(objects))
    kinds = (
        random.choice(MARKERS),
        random.choice(EXTREMES),
        random.getrandbits(random.choice((5, 12, 32))),
        other,
        machine.mem32[(other & ~3) + 4 * random.randrange(4)],
        id(random.choice((bool, int, str, list, tuple, dict, type, type(None), type(outer), Derived))),
    )
    return random.choice(kinds)


def place(victim):
    start = id(victim) & ~3
    word = start + 4 * random.randrange(random.choice((4, 4, 7, 24)))
    inner = machine.mem32[word] & 0x3FFFFFFC
    near = 4 * random.randrange(7)
    if random.randrange(16) == 0:
        return random.choice((0, STACK + 28 * random.randrange(12), id(type(victim)), id(object))) + near
    return inner + near if inner > STACK and random.getrandbits(1) else word


def one_round(uses):
    make = random.choice(MAKERS)
    x, y = make(), random.choice((make, random.choice(MAKERS)))()
    methods = [getattr(x, name) for name in METHODS.split() if hasattr(type(x), name)]
    arguments = ((), (y,), (1,), (bytearray(16),), ("a", "b"), (1, y))
    calls = [(method, args) for method in methods for args in arguments] + [(use, (x, y)) for use in uses]
    order = [calls.pop(random.randrange(len(calls))) for _ in range(len(calls))]
    edits = [(place(x), garbage((x, x, y))) for _ in range(random.randint(1, 3))]
    # Mending what is not in the heap lets later rounds run.
    mends = [(address, machine.mem32[address]) for address, _ in edits if address < HEAP]
    poke(edits)
    for action, args in order:
        attempt(action, *args)
    poke(mends)


def poke(edits):
    for address, word in edits:
        machine.mem32[address] = word


def main(seed):
    random.seed(seed)
    statements = STATEMENTS.replace("\n", "; ").split("; ")
    scope = {}
    exec("".join("def f%d(x, y): %s\n" % pair for pair in enumerate(statements)), globals(), scope)
    print("ready")
    for _ in range(10):
        attempt(one_round, list(scope.values()))
    print("done")


main(int(sys.argv[1]))
