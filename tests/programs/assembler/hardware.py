# board: pico
import _thread
import time
from array import array

import micropython
from machine import Pin, Timer


@micropython.asm_thumb
def delay(r0):
    label(again)
    sub(r0, 1)
    bne(again)


@micropython.asm_thumb
def poke(r0, r1):
    str(r1, [r0, 0])


@micropython.asm_thumb
def toggle_pin_2(r0):
    mov(r1, 0xD)
    lsl(r1, r1, 28)
    mov(r2, 4)
    str(r2, [r1, 0x1C])


@micropython.asm_thumb
def wait_for(r0, r1):
    label(again)
    ldr(r2, [r0, 0])
    tst(r2, r1)
    beq(again)


@micropython.asm_thumb
def masked_delay(r0, r1):
    cpsid(i)
    label(again)
    sub(r1, 1)
    bne(again)
    ldr(r0, [r0, 0])
    cpsie(i)


@micropython.asm_thumb
def sleep_until(r0):
    label(again)
    wfi()
    ldr(r1, [r0, 0])
    cmp(r1, 0)
    beq(again)


def millis(function, *arguments):
    start = time.ticks_us()
    function(*arguments)
    return round(time.ticks_diff(time.ticks_us(), start) / 1000)


def raise_flag(_):
    flag[0] = 1


print("three cycles a turn", millis(delay, 125_000))
pin = Pin(2, Pin.OUT)
poke(0xD0000014, 4)
print(pin())
pin(0)
Timer(mode=Timer.ONE_SHOT, period=2, callback=toggle_pin_2, hard=True)
print("a handler in assembler", millis(wait_for, 0xD0000004, 4))

flag = array("i", [0])
Timer(mode=Timer.ONE_SHOT, period=1, callback=raise_flag)
print("a soft handler", millis(wait_for, flag, 1))
flag[0] = 0
Timer(mode=Timer.ONE_SHOT, period=1, callback=raise_flag, hard=True)
print("masked", masked_delay(flag, 80_000), flag[0])
flag[0] = 0
Timer(mode=Timer.ONE_SHOT, period=50, callback=raise_flag, hard=True)
print("asleep", millis(sleep_until, flag))
flag[0] = 0
_thread.start_new_thread(raise_flag, (0,))
wait_for(flag, 1)
print("another thread")
