# board: pico
from array import array

from rp2 import PIO, StateMachine, asm_pio


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


@asm_pio(autopull=True, autopush=True)
def echo():
    out(x, 32)
    in_(x, 32)


machine = StateMachine(1, echo, freq=10_000)
print(machine is PIO(0).state_machine(1), echo[1:3], machine.active())
machine.put(b"abcd", 8)
print(machine.tx_fifo(), machine.rx_fifo(), machine.active(1))
machine.put(array("H", [1, 0xFFFF]))
machine.put(-1)
print(machine.get(bytearray(4), 8), machine.get(array("h", [0, 0])), machine.get(None, 4))
show(lambda: machine.put(array("i", [1])))
show(lambda: machine.get(b"x"))

machine.active(0)
for text in ("set(y, 21)", "mov(isr, reverse(y))", 0x8020):
    machine.exec(text)
print(hex(machine.get()))

machine.init(echo, push_thresh=8, pull_thresh=8, in_shiftdir=PIO.SHIFT_RIGHT)
print(machine.tx_fifo(), echo[1])


@asm_pio(fifo_join=PIO.JOIN_TX)
def long():
    for _ in (0,) * 31:
        nop()


show(lambda: StateMachine(0, long))
PIO(0).remove_program(echo)
machine = StateMachine(0, long)
machine.put(bytes(8))
print(echo[1], long[1], machine.tx_fifo())
show(lambda: StateMachine(0, long, freq=125_500_000))
show(lambda: StateMachine(0, long, in_base=99))
show(lambda: StateMachine(0, [1]))
show(lambda: StateMachine(0, freq=1))
show(lambda: StateMachine(-1))
show(lambda: PIO(0).state_machine(4))
