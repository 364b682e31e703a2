import asyncio
import sys


async def shout(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while line := await reader.readline():
        writer.write(line.upper())
        await writer.drain()
    await writer.wait_closed()


async def ask(port: int, word: bytes) -> bytes:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(word + b"\n")
    await writer.drain()
    answer = await reader.readline()
    await writer.wait_closed()
    return answer


async def main(port: int) -> None:
    async with await asyncio.start_server(shout, "127.0.0.1", port):
        print(await asyncio.gather(ask(port, b"one"), ask(port, b"two")))


asyncio.run(main(int(sys.argv[1])))
