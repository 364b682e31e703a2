# The collector and the locked heap.
import gc
import micropython


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


def while_locked(action):
    caught = None
    micropython.heap_lock()
    try:
        action()
    except Exception as error:
        caught = error
    micropython.heap_unlock()
    print(repr(caught))


def grows():
    gc.collect()
    before, free = gc.mem_alloc(), gc.mem_free()
    kept = bytearray(4000)
    print(gc.mem_alloc() - before >= len(kept), free - gc.mem_free() >= len(kept))


number, text = 1.5, "text"
while_locked(lambda: print(text, 12, number))
while_locked(lambda: number * number)
while_locked(lambda: text[9])
while_locked(lambda: text + 1)
grows()
gc.disable()
print(gc.isenabled(), gc.enable(), gc.isenabled())
print(gc.threshold(), gc.threshold(4096), gc.threshold(), gc.threshold(-5), gc.threshold())
print(micropython.const(3), micropython.opt_level(), micropython.opt_level(1), micropython.opt_level())
exec("assert False")
show(lambda: micropython.opt_level("3"))
total = micropython.mem_total()
kept = list(range(500))
print(micropython.mem_total() > total, micropython.mem_peak() >= micropython.mem_current())
print((lambda: micropython.stack_use())() > micropython.stack_use())
