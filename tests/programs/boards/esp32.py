# board: esp32
import sys

print(sys.platform, sys.implementation._thread)
try:
    exec("@micropython.asm_xtensa\ndef f():\n    ret_n()")
except SyntaxError as error:
    print(error)
