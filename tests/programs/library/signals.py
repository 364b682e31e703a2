import machine


class Replay(machine.PinBase):
    def __init__(self, *levels):
        self.levels = list(levels)

    def value(self, *level):
        if level:
            print("set", level)
        return self.levels.pop(0) if len(self.levels) > 1 else self.levels[0]


for invert in (False, True):
    signal = machine.Signal(Replay(0, 1), invert=invert)
    print(signal(), signal.value(), signal.on(), signal.off(), signal("high"))
print(machine.Signal(signal, invert=True)())
print(machine.time_pulse_us(Replay(0, 0, 1, 1, 0), 1) >= 0)
print(machine.time_pulse_us(Replay(0), 1, 50), machine.time_pulse_us(Replay(0, 1), 1, 5000))
print(machine.mem8, machine.mem16, machine.mem32)

for misuse in ("machine.Signal()", "machine.Signal(signal, other=1)", "machine.mem32[6]", "del machine.mem8[0]", "machine.soft_reset(3)"):
    try:
        exec(misuse)
    except BaseException as error:
        print(repr(error))
