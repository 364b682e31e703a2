# board: pico
import gc
import hashlib
import framebuf
import machine
import micropython
import uctypes

word = bytearray(b"\x01\x02\x03\xff")
address = uctypes.addressof(word)
print(machine.mem8[address + 3], machine.mem16[address + 2], machine.mem32[address])
machine.mem16[address] = 0x1ABCD
print(word)

# A register is not simulated, and must not be taken for a place in the heap.
for access in ("machine.mem32[0x40014000]", "uctypes.struct(0xD0000000, {'a': 4}).a = 1", "uctypes.bytes_at(0x40000000, 1)"):
    try:
        exec(access)
    except NotImplementedError as error:
        print(error)

led = machine.Signal(25, machine.Pin.OUT, value=1, invert=True)
print(machine.Pin(25)(), led(), led.off(), machine.Pin(25)())
print(machine.time_pulse_us(machine.Pin(25), 1, 100), machine.time_pulse_us(25, 0, 100))


def allocated(make):
    gc.collect()
    before = gc.mem_alloc()
    made = make()
    return gc.mem_alloc() - before


# The sizes of the firmware's C structures, in whole blocks.
print(allocated(hashlib.md5), allocated(hashlib.sha1), allocated(lambda: micropython.RingIO(15)))
print(allocated(lambda: framebuf.FrameBuffer(word, 4, 8, 0)), allocated(lambda: uctypes.struct(0, None)))
