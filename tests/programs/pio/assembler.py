# board: pico
# The words follow from the instruction formats in the RP2040's datasheet.
print(rp2.PIO(1), rp2.asm_pio_encode("nop()", 0) == 0xA042)

import rp2

LIMIT = 3


@rp2.asm_pio(sideset_init=(2, 3), side_pindir=True, autopush=True, push_thresh=8, fifo_join=1)
def each():
    label("top")
    wait(1, gpio, 7)
    wrap_target()
    wait(0, irq, rel(2)).side(2)[3]
    in_(osr, 32)
    out(exec, 16)
    push(iffull, noblock)
    pull(ifempty)
    mov(exec, invert(status))
    irq(block, 5)
    wrap()
    set(pindirs, 31)
    jmp(not_osre, "end")
    label("end")
    word(0x1234)


print(*("%04x" % word for word in each[0]))
print(each[1:4], hex(each[4]), hex(each[5]), each[6:])
print(hex(rp2.asm_pio_encode("nop().side(1)[1]", 2, True)))


def refused(body, **options):
    try:
        rp2.asm_pio(**options)(body)
    except Exception as error:
        print(type(error).__name__, error)


refused(lambda: (label("a"), label("a")))
refused(lambda: jmp("b"))
refused(lambda: nop().side(0))
refused(lambda: nop().side(2), sideset_init=2)
refused(lambda: (nop(), nop().side(0)[8]), sideset_init=2)
refused(lambda: out(x, 0))
refused(lambda: set(x, LIMIT))
refused(None, speed=1)
print(LIMIT)
for text in ("pass", "nop(); nop()"):
    try:
        rp2.asm_pio_encode(text, 0)
    except rp2.PIOASMError as error:
        print(error)
