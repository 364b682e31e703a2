"""Times the debugger: what breakpoints cost while they are not hit, and how long a step back takes.

Run it with desktop Python, on an optimised build: python3 tests/bench/debugger/measure.py PATH/TO/ferrule
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

# Each turn of these loops is over ten instructions.
LOOP = """
def work(turns):
    total = 0
    for i in range(turns):
        total = (total + i) & 0xFFFF
        if total < 0:
            never = 1
    return total
work({turns})
end = 1
"""
IN_LOOP = """
def work(turns):
    total = i = 0
    while i < turns:
        total = (total + i) & 0xFFFF
        i += 1
    end = 1
work({turns})
"""
# Each `await` is about 75, with those of the event loop.
TASKS = """
import asyncio, machine
async def work(turns):
    for i in range(turns):
        values = [i, i / 2]
        await asyncio.sleep_ms(1)
async def main():
    await asyncio.gather(work({turns} // 14), work({turns} // 14))
    end = 1
machine.Timer(period=7, callback=lambda timer: None)
asyncio.run(main())
"""
RECURSION = """
def fibonacci(n):
    if n < 2:
        return n
    first = fibonacci(n - 1)
    second = fibonacci(n - 2)
    if n == 28:
        end = 1
    return first + second
fibonacci(28)
"""
IN_SLEEP = """
import machine, time
count = 0
def tick(timer):
    global count
    count += 1
    if count == {turns}:
        end = 1
machine.Timer(period=1, callback=tick)
time.sleep(3600)
"""
# With its program, and what else the launch request holds.
WAYS_BACK = {
    "after a call": (LOOP, {}),
    "in a loop": (IN_LOOP, {}),
    "tasks and a timer": (TASKS, {}),
    "in a recursion": (RECURSION, {"board": "unix"}),
    "inside a long sleep": (IN_SLEEP, {}),
    "with 50 MB in use": ("kept = bytearray(50_000_000)" + IN_LOOP, {"heap": "100M"}),
}
# Puts a line that never runs into a program of the benchmarks.
UNREACHED = "\ndef unreached():\n    never = 1\n"


class Debugger:
    def __init__(self, ferrule, program, mark, **arguments):
        self.adapter = subprocess.Popen([ferrule, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.seq = 0
        lines = [number for number, line in enumerate(program.read_text().splitlines(), 1) if mark in line]
        self.send("initialize", adapterID="bench")
        self.send("launch", program=str(program), fast=True, **arguments)
        self.send("setBreakpoints", source={"path": str(program)}, lines=lines)
        self.send("setExceptionBreakpoints", filters=["uncaught"])
        self.send("configurationDone")

    def send(self, command, **arguments):
        self.seq += 1
        body = json.dumps({"seq": self.seq, "type": "request", "command": command, "arguments": arguments})
        self.adapter.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self.adapter.stdin.flush()

    def wait_for(self, event):
        while True:
            length = int(self.adapter.stdout.readline().split(b":")[1])
            message = json.loads(self.adapter.stdout.read(length + 2))
            if message.get("event") == event:
                return
            if message.get("success") is False or message.get("event") in ("stopped", "terminated"):
                raise SystemExit(f"did not expect {message}")

    def close(self):
        self.send("disconnect")
        return processor_time(self.adapter)


def processor_time(process):
    usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def slowdown(ferrule, program, board, rounds):
    plain, debugged = [], []
    for _ in range(rounds):
        command = [ferrule, "run", "--fast", "--board", board, program]
        plain.append(processor_time(subprocess.Popen(command, stdout=subprocess.DEVNULL)))
        debugger = Debugger(ferrule, program, "never = 1", board=board)
        debugger.wait_for("terminated")
        debugged.append(debugger.close())
    return min(plain), min(debugged)


def slowest_step_back(ferrule, program, arguments):
    debugger = Debugger(ferrule, program, "end = 1", **arguments)
    debugger.wait_for("stopped")
    times = []
    for _ in range(5):
        start = time.perf_counter()
        debugger.send("stepBack", threadId=1)
        debugger.wait_for("stopped")
        times.append(time.perf_counter() - start)
    debugger.close()
    return max(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ferrule")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "main.py")
        print("The slowest of five steps back from a breakpoint")
        for name, (source, arguments) in WAYS_BACK.items():
            program.write_text(source.format(turns=1_000_000))
            print(f"  {name:20} {slowest_step_back(args.ferrule, program, arguments) * 1000:5.0f} ms")

        print("Processor time, plain and with a breakpoint that is not hit")
        sources = {path.stem: path.read_text() for path in sorted(Path(__file__).parents[1].glob("*.py"))}
        viper = "@micropython.viper" + LOOP.replace("(turns):\n    t", "(turns: int) -> int:\n    t")
        loops = {"loop": LOOP.format(turns=30_000_000), "viper loop": viper.format(turns=150_000_000)}
        for name, source in {**loops, **sources}.items():
            program.write_text(source + UNREACHED)
            for board in ("pico", "unix"):
                plain, debugged = slowdown(args.ferrule, program, board, args.rounds)
                print(f"  {name:15} {board} {plain:6.3f} s {debugged:6.3f} s {debugged / plain:5.2f} times")


if __name__ == "__main__":
    main()
