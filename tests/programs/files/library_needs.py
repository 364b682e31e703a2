# What micropython-lib's packages rely on.
import sys
import uctypes

print(type(abs) is type(len), type(abs) is type(hasattr), type(print) is type(min), isinstance(len, abs.__class__))
for function in (lambda: 0, lambda a, b: 0):
    words = uctypes.struct(id(function), (uctypes.ARRAY, uctypes.ULONG | 4))
    print(uctypes.bytes_at(words[3], 1)[0] & 3)


def catch():
    try:
        raise KeyError
    except KeyError:
        print(sys.exc_info()[0])


try:
    raise ValueError
except ValueError:
    print(sys.exc_info()[0])
    catch()
    print(sys.exc_info()[0])


def unstarted():
    try:
        yield
    except KeyError:
        print("entered")


try:
    unstarted().throw(KeyError)
except KeyError:
    print("not entered")
