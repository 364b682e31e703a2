# A callback that keeps scheduling itself does not keep tasks from running.
import asyncio

import micropython

done = False


def again(_):
    if not done:
        micropython.schedule(again, None)


async def main():
    global done
    again(None)
    await asyncio.sleep_ms(2)
    done = True
    print("woke")


asyncio.run(main())
