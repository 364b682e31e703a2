# board: esp32
import machine
import sys

print(sys.platform, sys.implementation._thread)
for attempt in (lambda: machine.Pin(2), lambda: machine.Signal(2), lambda: machine.freq()):
    try:
        attempt()
    except NotImplementedError as error:
        print(error)
try:
    exec("@micropython.asm_xtensa\ndef f():\n    ret_n()")
except SyntaxError as error:
    print(error)
