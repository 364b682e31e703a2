# print, and what sys and errno say about errors.
import errno
import io
import sys


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


class Pieces(io.IOBase):
    def write(self, data):
        print(bytes(data), end=" ")
        return len(data)


class Loud:
    def __str__(self):
        print("inner", end="|")
        return "outer"


print(1, "two", None, sep=", ", end=".\n")
print("first", Loud())
print("a", 2, sep="-", file=Pieces())
print("to stdout", file=sys.stdout)
show(lambda: print(1, sep=None))
show(lambda: print(1, file=5))
show(lambda: print(1, flush=True))
print(sys.stdout.write("é\n"), sys.stdout.buffer.write(b"raw\n"), sys.stdin, sys.stderr.buffer)
show(lambda: sys.stdout.read(1))

try:
    raise OSError(errno.ETIMEDOUT)
except OSError as error:
    report = io.StringIO()
    sys.print_exception(error, report)
    print(report.getvalue(), sys.exc_info()[:2])
print(sys.exc_info(), errno.errorcode, OSError(errno.ENOENT, "a.txt"), OSError(28))
print(sys.implementation.name, sys.version_info, sys.byteorder, repr(sys.ps1), type(sys.modules))
print(sys.atexit(lambda: print("at exit")))
sys.exit()
