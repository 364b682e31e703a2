# `await`, `async for` and `async with`, driven by hand.
def pause(label):
    return (yield label)


class Resource:
    def __init__(self, name, swallows=False):
        self.name, self.swallows = name, swallows

    async def __aenter__(self):
        await pause("open " + self.name)
        return self.name

    async def __aexit__(self, kind, error, traceback):
        await pause("close %s %r" % (self.name, error))
        return self.swallows


class Countdown:
    def __init__(self, left):
        self.left = left

    def __aiter__(self):
        return self

    async def __anext__(self):
        if not self.left:
            raise StopAsyncIteration
        self.left -= 1
        await pause("tick")
        return self.left


async def leave(way, swallows):
    async for number in Countdown(2):
        async with Resource("a"), Resource("b", swallows) as name:
            if way == "break":
                break
            if way == "continue":
                continue
            if way == "return":
                return name, number, await pause("value")
            if way == "raise":
                raise KeyError(number)
        await pause("after")
    else:
        return "exhausted"
    return "left"


def drive(coroutine, cancel_at=None):
    steps = []
    try:
        steps.append(coroutine.send(None))
        while True:
            cancels = len(steps) == cancel_at
            steps.append(coroutine.throw(OSError("cancel")) if cancels else coroutine.send(len(steps)))
    except Exception as error:
        print(steps, repr(error))


for way in ("fall", "break", "continue", "return", "raise"):
    drive(leave(way, False))
drive(leave("raise", True))
for step in range(1, 6):
    drive(leave("return", False), step)
