//! Coroutines that are not awaited, waits that block, and tick counters.

use super::{check, fixed};

#[test]
fn a_coroutine_is_dropped_or_taken_for_its_result() {
    check(
        "
        #- net.py
        async def fetch(): return 1
        #- main.py
        import uasyncio as aio
        from uasyncio import sleep_ms, Event, Lock
        from net import fetch
        class Pump:
            def __init__(self):
                self.ready = Event()
            async def start(self):
                self.ready.wait()  # warning: add `await`
                self.start()  # warning: add `await`
        async def main():
            sleep_ms(1)  # warning: add `await`
            Lock().acquire()  # warning: add `await`
            aio.gather(fetch(), fetch())  # warning: add `await`
            if fetch():  # warning: add `await`
                print(fetch())  # warning: add `await`
            level = fetch()  # warning: add `await`
            print(level + 1)
            reader, writer = aio.open_connection('a', 1)  # warning: add `await`
        async def serve():
            reader, writer = await aio.open_connection('a', 1)
            reader.readline().decode()  # warning: add `await`
            writer.drain()  # warning: add `await`
            await writer.write(b'')  # error: cannot be awaited
        main()  # warning: pass it to `asyncio.run`
        ",
    );
}

#[test]
fn a_coroutine_may_be_kept_for_later() {
    check(
        "
        import asyncio
        async def job(): pass
        def start(): return job()
        async def main(tasks):
            later = job()
            tasks.append(job())
            await asyncio.wait_for(later, 1)
            await asyncio.gather(*[job() for _ in range(2)])
            asyncio.create_task(job())
            job().close()
        ",
    );
}

#[test]
fn asyncio_needs_coroutines_and_a_pin_needs_a_function() {
    check(
        "
        import asyncio
        from machine import Pin
        async def job(): pass
        async def on_edge(pin): pass
        def plain(): pass
        asyncio.run(job)  # error: this is a function
        asyncio.create_task(plain())  # error: not an `async def`
        Pin(1).irq(on_edge)  # warning: nothing awaits a handler
        async def main():
            asyncio.create_task(asyncio.sleep_ms(1))  # error: not a coroutine
            pause = asyncio.sleep(1)
            await asyncio.wait_for(pause, 2)  # error: not a coroutine
        ",
    );
}

#[test]
fn a_task_blocks_the_others() {
    check(
        "
        #- board: pico_w
        import utime, requests
        from time import sleep as pause, sleep_us
        PERIOD = 200
        def settle(): pause(1)
        class Blinker:
            async def run(self, ms):
                utime.sleep_ms(PERIOD)  # warning: await asyncio.sleep_ms
                utime.sleep_ms(ms)  # warning: await asyncio.sleep_ms
                pause(0.5)  # warning: await asyncio.sleep
                sleep_us(500_000)  # warning: stops every other task
                requests.get('http://a')  # warning: aiohttp
                settle()  # info: `settle` calls `pause`
                sleep_us(10), sleep_us(ms), utime.sleep_ms(1), pause(0.001)
                return lambda: pause(1)
        async def spin(pin):
            while True:  # warning: never awaits
                pin.toggle()
        async def leave(pin):
            while True:
                if pin(): break
        ",
    );
    let task = "import uasyncio as aio, time\nasync def f():";
    assert_eq!(fixed(&format!("{task} time.sleep(1)")), format!("{task} await aio.sleep(1)\n"));
}

#[test]
fn ticks_wrap_around() {
    check(
        "
        import utime
        from time import ticks_us as now, ticks_add
        last = 0
        def on_edge(pin):
            global last
            if utime.ticks_ms() - last > 50:  # warning: use `time.ticks_diff`
                last = utime.ticks_ms()
        def since(start): return now() - start  # warning: use `time.ticks_diff`
        def stamp(): return now()
        class Timeout:
            def __init__(self, span):
                self.end = ticks_add(now(), span)
                self.start = stamp()
            def over(self): return now() >= self.end  # warning: use `time.ticks_diff`
            def length(self): return (self.end - self.start) / 1000  # warning: use `time.ticks_diff`
        def schedule():
            due = now()
            soon = 100 + due  # warning: use `time.ticks_add`
            past = due - 5 * 2  # warning: use `time.ticks_add`
            due += 100  # warning: use `time.ticks_add`
            return soon, past
        def fine(start):
            return now() // 1000 - 1, now() % 2, (now() - start) & 0xFFFF, now() == start, now() > 0, utime.time() - start
        ",
    );
    let start = "from time import ticks_ms";
    assert_eq!(
        fixed(&format!("{start}\n(ticks_ms()) < (a)")),
        format!("{start}, ticks_diff\nticks_diff(ticks_ms(), a) < 0\n")
    );
    check(
        "#- board: pyboard\nimport pyb\nstart = pyb.millis()\npyb.millis() - start  # warning: wraps around",
    );
}
