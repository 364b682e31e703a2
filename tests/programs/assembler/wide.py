# board: pico2
import micropython
from array import array


@micropython.asm_thumb
def larger(r0, r1):
    cmp(r0, r1)
    ite(lt)
    mov(r0, r1)
    add(r0, 100)


@micropython.asm_thumb
def divide(r0, r1):
    sdiv(r0, r0, r1)


@micropython.asm_thumb
def hypot(r0):
    vldr(s0, [r0, 0])
    vldr(s1, [r0, 4])
    vmul(s0, s0, s0)
    data(2, 0xEE00, 0x0AA0)  # vmla s0, s1, s1
    vsqrt(s0, s0)
    vstr(s0, [r0, 8])
    vcvt_s32_f32(s0, s0)
    vmov(r0, s0)


@micropython.asm_thumb
def high_word(r0, r1) -> uint:
    data(2, 0xFBA0, 0x1001)  # umull r1, r0, r0, r1


@micropython.asm_thumb
def increment(r0):
    label(again)
    ldrex(r1, [r0, 0])
    add(r1, 1)
    strex(r2, r1, [r0, 0])
    cmp(r2, 0)
    bne(again)
    mov(r0, r1)


@micropython.asm_thumb
def unaligned(r0):
    add(r0, 1)
    ldrh(r0, [r0, 0])


print(larger(-1, 5), larger(5, -1))
print(divide(-7, 2), divide(1, 0), divide(-(1 << 31), -1))
sides = array("f", [1.5, 2, 0])
print(hypot(sides), sides[2])
print(hex(high_word(0xFFFFFFFF, 0x10)), increment(array("i", [9])), unaligned(b"\0\1\2\0"))
