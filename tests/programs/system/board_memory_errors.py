# board: pico
# MemoryError text, and what works while the heap is locked.
import micropython


def show(label, action):
    try:
        print(label, "->", repr(action()))
    except Exception as e:
        print(label, "->", type(e).__name__ + ":", e)


def locked(label, action):
    error = None
    micropython.heap_lock()
    try:
        action()
    except Exception as e:
        error = e
    micropython.heap_unlock()
    print("locked", label, "->", "ok" if error is None else repr(error))


def throw():
    raise ValueError("plain")


def throw_ready():
    raise ready


show("bytearray", lambda: bytearray(300000))
show("bytes", lambda: bytes(300000))
show("list", lambda: [0] * 100000)
show("tuple", lambda: (0,) * 100000)
show("str", lambda: "ab" * 200000)
x, n, buf, room, full, ready = 1.5, 1 << 29, bytearray(8), [1], [1, 2, 3, 4], OSError(5)
for attempt in range(2):
    locked("small int", lambda: n + 1)
    locked("big int", lambda: n * 4)
    locked("float", lambda: x * x)
    locked("float compare", lambda: x > 1)
    locked("list", lambda: [n])
    locked("tuple", lambda: (n, n))
    locked("str", lambda: str(n))
    locked("append with room", lambda: room.append(1))
    locked("append without room", lambda: full.append(1))
    locked("slice", lambda: buf[1:3])
    locked("bound method", lambda: room.append)
    locked("print", lambda: print("text", n, x))
    locked("raise new", throw)
    locked("raise existing", throw_ready)
    locked("index error", lambda: buf[8])
    if attempt == 0:
        micropython.alloc_emergency_exception_buf(100)
        print("with an emergency exception buffer")
micropython.heap_lock()
micropython.heap_lock()
print(micropython.heap_unlock(), micropython.heap_unlock())
