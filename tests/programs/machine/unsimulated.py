# board: pico
# What the board has and the VM lacks can be imported, and says so when used. This is Ferrule's own behaviour.
import machine
from machine import I2S, USBDevice, mem32


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


print("imported", hasattr(machine, "I2S"), hasattr(machine, "DAC"))
show(lambda: I2S(0))
show(lambda: I2S.RX)
show(lambda: isinstance(1, I2S))
show(lambda: type("Device", (USBDevice,), {}))
show(lambda: mem32[0x40054028])
show(lambda: 1 == machine.mem_backup)
