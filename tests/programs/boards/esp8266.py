# board: esp8266
import builtins
import gc
import math
import random
import sys

print(sys.platform, sys.implementation._build, hasattr(sys.implementation, "_thread"))
print(hasattr(builtins, "complex"), hasattr(math, "tau"), hasattr(random, "randint"), math.sqrt(4))
print(gc.mem_free() < 38 * 1024)
try:
    import _thread
except ImportError as error:
    print(error)
