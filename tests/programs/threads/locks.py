import _thread
import time

lock = _thread.allocate_lock()
print(type(lock) is _thread.LockType, lock.locked(), lock.acquire(), lock.acquire(0), lock.locked())
lock.release()
try:
    lock.release()
except RuntimeError:
    print("not held")

total = 0
done = []


def count(times, *, step=1):
    global total
    for _ in range(times):
        with lock:
            before = total
            for _ in range(20):
                pass
            total = before + step
    with lock:
        done.append(_thread.get_ident())


_thread.start_new_thread(count, (500,))
_thread.start_new_thread(count, [500], {"step": 2})
count(500, step=3)
while len(done) < 3:
    pass
print(total, _thread.get_ident() in done)


# A thread that waits inside a built-in still lets the one that it waits for run.
def key(item):
    with lock:
        return -item


def sort():
    done.append(sorted([1, 3, 2], key=key))
    _thread.exit()
    done.append("unreachable")


done.clear()
lock.acquire()
_thread.start_new_thread(sort, ())
time.sleep_ms(20)
print(done)
lock.release()
while not done:
    sum(range(500))
time.sleep_ms(5)
print(done)


def release_later():
    time.sleep_ms(10)
    lock.release()


lock.acquire()
_thread.start_new_thread(release_later, ())
print(max([1, 2], key=key))
