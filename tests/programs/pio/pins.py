# board: pico
import time

from machine import Pin, Timer
from rp2 import PIO, StateMachine, asm_pio


@asm_pio(sideset_init=PIO.OUT_HIGH, out_init=PIO.OUT_HIGH, out_shiftdir=PIO.SHIFT_RIGHT)
def send():
    pull().side(1)[3]
    set(y, 7).side(0)[3]
    label("bit")
    out(pins, 1)
    jmp(y_dec, "bit")[2]


@asm_pio(in_shiftdir=PIO.SHIFT_RIGHT, autopush=True, push_thresh=8, fifo_join=PIO.JOIN_RX)
def listen():
    wait(1, pin, 0)
    wait(0, pin, 0)
    set(y, 7)[4]
    label("bit")
    in_(pins, 1)
    jmp(y_dec, "bit")[2]


# A serial line from one block to the other.
line = Pin(3)
sender = StateMachine(0, send, freq=400_000, out_base=line, sideset_base=line)
listener = StateMachine(4, listen, freq=400_000, in_base=line)
print(line, line.value())
listener.active(1)
sender.active(1)
sender.put(b"Ferrule")
print(listener.get(bytearray(7), 24))

edges = []
line.irq(lambda pin: edges.append(pin.value()))
sender.init(send, freq=4000, out_base=line, sideset_base=line)
sender.active(1)
sender.put(0b00111100)
time.sleep_ms(20)
print(edges)
line.irq(None)


@asm_pio()
def measure():
    mov(x, invert(null))
    wait(1, pin, 0)
    label("high")
    jmp(x_dec, "test")
    label("test")
    jmp(pin, "high")
    mov(isr, invert(x))
    push()


# A pulse of the processor's, timed in steps of two cycles while `get` blocks.
probe = Pin(9, Pin.OUT)
meter = StateMachine(1, measure, in_base=probe, jmp_pin=probe)
meter.active(1)
Timer(mode=Timer.ONE_SHOT, period=3000, callback=lambda _: probe.off())
probe.on()
print(round(meter.get() * 2 / 125_000), "ms")
