import micropython
import select
from micropython import RingIO

ring = RingIO(7)
poller = select.poll()
poller.register(ring)
for text in (b"abc", b"de\nfghij", b"", b"klmnopq", b"r"):
    print(ring.write(text), ring.any(), poller.poll(0)[0][1], ring.readline(4))
print(ring.read(), ring.read(), ring.any(), poller.poll(0)[0][1], ring.close())

room, target = bytearray(4), bytearray(8)
ring = RingIO(room)
counts = 0
micropython.heap_lock()
counts = ring.write(b"12345") * 10 + ring.readinto(target)
micropython.heap_unlock()
print(counts, room, target)

for size in (0, 65535, bytearray(1), b"read-only", None):
    try:
        RingIO(size)
    except Exception as error:
        print(repr(error))
