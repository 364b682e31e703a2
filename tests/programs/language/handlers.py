# Matching, nesting and raising again.
import sys


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


class AppError(Exception):
    def __init__(self, code):
        super().__init__("code", code)
        self.code = code


def classify(error):
    try:
        raise error
    except (KeyError, IndexError):
        return "lookup"
    except AppError as caught:
        return caught.code, caught.args
    except ArithmeticError:
        raise
    except BaseException as caught:
        return repr(caught)


for error in (KeyError, IndexError(1), AppError(7), ZeroDivisionError("z"), SystemExit(3), OSError(2), 5, int):
    show(lambda: classify(error))


def again_after_inner():
    try:
        raise KeyError("outer")
    except KeyError:
        try:
            raise ValueError("inner")
        except ValueError:
            pass
        raise


def name_is_cleared():
    try:
        raise KeyError
    except KeyError as caught:
        pass
    return caught


def bad_pattern():
    try:
        raise KeyError
    except "KeyError":
        pass


def nothing_to_raise():
    raise


def half_assigned():
    first = second = "old"
    try:
        first = "new"
        second = [first][1]
    except IndexError:
        return first, second


def failed_update():
    total = 5
    try:
        total = total + 1 + None
    except TypeError:
        return total


def asserts():
    assert 1 > 2, "message"


def recurse():
    return recurse()


for function in (
    again_after_inner,
    name_is_cleared,
    bad_pattern,
    nothing_to_raise,
    half_assigned,
    failed_update,
    asserts,
    recurse,
):
    show(function)

try:
    raise KeyError("current")
except KeyError:
    show(lambda: sys.exc_info()[:2])
print(sys.exc_info())
