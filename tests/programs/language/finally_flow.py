# Leaving `try` and `with` blocks by every way there is, from every part of them.
log = []


class Guard:
    def __init__(self, name, swallows=False):
        self.name, self.swallows = name, swallows

    def __enter__(self):
        log.append("+" + self.name)
        return self.name

    def __exit__(self, kind, error, traceback):
        log.append("-" + self.name + (kind.__name__[0] if kind else ""))
        return self.swallows


def through_finally(body, final):
    for turn in range(2):
        try:
            try:
                log.append("t%d" % turn)
                if body == "break":
                    break
                if body == "continue":
                    continue
                if body == "return":
                    return "body"
                if body == "raise":
                    raise KeyError
            finally:
                log.append("f")
                if final == "break":
                    break
                if final == "continue":
                    continue
                if final == "return":
                    return "final"
                if final == "raise":
                    raise ValueError
            log.append("after")
        finally:
            log.append("outer")
    else:
        log.append("else")
    return "end"


def through_with(body, swallows):
    for turn in "ab":
        with Guard("o"), Guard("i", swallows) as name:
            for _ in [1, 2]:
                if body == "return":
                    return name + turn
            if body == "break":
                break
            if body == "continue":
                continue
            if body == "raise":
                raise KeyError
            log.append("in")
        log.append("after")
    return "end"


def run(function, *args):
    log.clear()
    try:
        result = function(*args)
    except Exception as error:
        result = type(error).__name__
    print(args, result, " ".join(log))


WAYS = ("fall", "break", "continue", "return", "raise")
for body in WAYS:
    for final in WAYS:
        run(through_finally, body, final)
    run(through_with, body, False)
    run(through_with, body, True)


def value_is_taken_first():
    value = 1
    try:
        return value
    finally:
        value = 2


def caught_inside_finally():
    try:
        return "kept"
    finally:
        try:
            raise KeyError
        except KeyError:
            log.append("inner")


def loop_inside_finally():
    try:
        raise KeyError
    finally:
        for turn in [1, 2, 3]:
            try:
                if turn == 2:
                    break
            finally:
                log.append(str(turn))


def else_is_not_guarded():
    try:
        pass
    except KeyError:
        log.append("wrong")
    else:
        raise KeyError
    finally:
        log.append("f")


for function in (value_is_taken_first, caught_inside_finally, loop_inside_finally, else_is_not_guarded):
    run(function)
