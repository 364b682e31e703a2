# board: pico
import micropython
import uctypes
from array import array


@micropython.asm_thumb
def same(r0):
    pass


@micropython.asm_thumb
def word(r0, r1) -> uint:
    add(r0, r0, r1)
    ldr(r0, [r0, 0])


@micropython.asm_thumb
def first_byte(r0):
    ldrb(r0, [r0, 0])


@micropython.asm_thumb
def second_item(r0) -> object:
    ldr(r0, [r0, 4])


@micropython.asm_thumb
def is_below(r0, r1, r2, r3) -> bool:
    add(r0, r0, r1)
    add(r2, r2, r3)
    cmp(r0, r2)
    sbc(r0, r0)


@micropython.asm_thumb
def count():
    align(4)
    mov(r1, pc)
    b(go)
    data(4, 40)
    label(go)
    ldr(r0, [r1, 0])
    add(r0, 1)
    str(r0, [r1, 0])


print([same(x) for x in (None, True, False, -5, 1 << 31, (1 << 40) + 3, 2.9, -2.9)])
buffer = bytearray(b"abcdefgh")
print(same(buffer) == uctypes.addressof(buffer), same(print) == id(print))
print(hex(word(buffer, 4)), hex(word(array("i", [1, -2]), 4)), hex(word(memoryview(buffer)[4:], 0)))
print(first_byte("text"), first_byte(b"\x07"), first_byte("a longer text than that"))
print(second_item([1, "two"]), second_item((1, [2])), second_item([0, None]))
print(is_below(1, 2, 3, 4), is_below(3, 4, 1, 2))
print(count(), count(), list(map(same, range(3))))
for call in (lambda: same(), lambda: same(1, 2), lambda: same(r0=1)):
    try:
        call()
    except TypeError as error:
        print(error)
