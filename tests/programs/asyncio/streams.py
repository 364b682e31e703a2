import io

import uasyncio as asyncio


class Pipe(io.IOBase):
    """Holds four bytes."""

    data, is_closed = b"", False

    def ioctl(self, request, wanted):
        if request != 3:
            return -1
        return wanted & ((1 if self.data or self.is_closed else 0) | (4 if len(self.data) < 4 else 0))

    def read(self, count):
        count = len(self.data) if count < 0 else count
        part, self.data = self.data[:count], self.data[count:]
        return part

    def readline(self):
        return self.read(self.data.find(b"\n") + 1 or -1)

    def readinto(self, buffer):
        part = self.read(len(buffer))
        buffer[: len(part)] = part
        return len(part)

    def write(self, data):
        part = bytes(data[: 4 - len(self.data)])
        self.data += part
        return len(part) or None

    def close(self):
        self.is_closed = True


async def send(writer):
    writer.write(b"a long line\n")
    writer.write(b"exactly")
    await writer.drain()
    await writer.awrite(b"..!and the rest..", 2, 13)
    await writer.wait_closed()


async def main():
    pipe = Pipe()
    reader = asyncio.StreamReader(pipe, {"peername": "peer"})
    asyncio.create_task(send(asyncio.StreamWriter(pipe)))
    print(await reader.readline(), await reader.readexactly(7), reader.get_extra_info("peername"))
    buffer = bytearray(1)
    print(await reader.readinto(buffer), buffer, await reader.read(1), await reader.read())
    print(await reader.readline())
    try:
        await reader.readexactly(1)
    except EOFError:
        print("ended")


asyncio.run(main())
