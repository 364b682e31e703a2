import asyncio


async def guarded(name, awaitable):
    try:
        await awaitable()
        print(name, "went on")
    except asyncio.CancelledError:
        print(name, "cancelled")
        raise


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)
    return count


async def fail():
    raise KeyError("k")


async def main():
    event, flag, lock = asyncio.Event(), asyncio.ThreadSafeFlag(), asyncio.Lock()
    await lock.acquire()
    waits = {
        "sleep": lambda: asyncio.sleep(99),
        "event": event.wait,
        "flag": flag.wait,
        "lock": lock.acquire,
        "task": lambda: asyncio.create_task(event.wait()),
        "gather": lambda: asyncio.gather(event.wait(), turns(1)),
        "wait_for": lambda: asyncio.wait_for(event.wait(), 99),
    }
    for name in sorted(waits):
        task = asyncio.create_task(guarded(name, waits[name]))
        await turns(3)
        print(task.cancel(), task.done())
        await turns(4)
        print(task.cancel(), task.done())

    # One that never started does not enter its `try`.
    task = asyncio.create_task(guarded("unstarted", event.wait))
    task.cancel()
    print(await asyncio.gather(task, turns(2), fail(), return_exceptions=True))

    # A lock that was handed to a cancelled task goes to the next.
    first, second = (asyncio.create_task(guarded(name, lock.acquire)) for name in ("first", "second"))
    await turns(1)
    lock.release()
    first.cancel()
    await second
    print(lock.locked())

    print(await asyncio.wait_for_ms(turns(2), 9000))
    try:
        await asyncio.wait_for(event.wait(), 0.002)
    except asyncio.TimeoutError:
        print("timed out")

    asyncio.get_event_loop().set_exception_handler(lambda _, it: print(it["message"], repr(it["exception"])))
    asyncio.create_task(fail())
    await turns(3)
    return "result"


print(asyncio.run(main()))
try:
    asyncio.create_task(main)
except TypeError as error:
    print(error)
