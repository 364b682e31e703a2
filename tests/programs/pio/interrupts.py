# board: pico
import time

import machine
from rp2 import PIO, StateMachine, asm_pio


@asm_pio()
def beat():
    nop()[24]
    irq(rel(0))[24]


def elapsed():
    return round(time.ticks_diff(time.ticks_us(), start) / 1000)


# 50 cycles at 5 kHz.
beater = StateMachine(6, beat, freq=5000)
beater.irq(lambda source: print(source, elapsed()))
start = time.ticks_us()
beater.active(1)
time.sleep_ms(30)
beater.active(0)
beater.irq(None)


@asm_pio()
def ask():
    irq(block, 1)
    push()
    wait(1, irq, 7)


# The machine goes on once the interrupt is served.
asker, seen = StateMachine(0, ask), [0]


def note(block):
    seen[0] = block.irq().flags()


PIO(0).irq(note, trigger=PIO.IRQ_SM1, hard=True)
state = machine.disable_irq()
asker.active(1)
time.sleep_ms(1)
before = asker.rx_fifo()
machine.enable_irq(state)
print(before, asker.get(), hex(seen[0]))
PIO(0).irq(None)


@asm_pio()
def countdown():
    pull()
    mov(x, osr)
    label("again")
    jmp(x_dec, "again")
    irq(rel(0))


def finish(source):
    print(source, "after", elapsed())
    source.irq(None)


# Twenty seconds at full speed.
timer = StateMachine(2, countdown)
timer.irq(finish)
timer.active(1)
start = time.ticks_us()
timer.put(2_500_000_000)
time.sleep(21)
