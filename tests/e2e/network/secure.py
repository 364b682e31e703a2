# A server and its clients, over TLS. The files are a certificate for "board.test", its key and its issuer.
import asyncio
import ssl
import sys

PORT = int(sys.argv[1])
LARGE = bytes(range(256)) * 80


async def echo(reader, writer):
    try:
        size = int(await reader.readline())
        writer.write(await reader.readexactly(size))
        await writer.drain()
    except (OSError, ValueError):
        pass
    await writer.wait_closed()


async def ask(message, name, trusted):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if trusted:
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(cafile=trusted)
    reader, writer = await asyncio.open_connection("127.0.0.1", PORT, ssl=context, server_hostname=name)
    try:
        writer.write(b"%d\n" % len(message))
        writer.write(message)
        await writer.drain()
        print(await reader.readexactly(len(message)) == message, await reader.read(1))
    except ValueError as error:
        print(str(error).strip())
    await writer.wait_closed()


async def main():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    for files in ((b"", "key.pem"), ("own.pem", b"")):
        try:
            context.load_cert_chain(*files)
        except ValueError as error:
            print(error)
    context.load_cert_chain("own.pem", "key.pem")
    server = await asyncio.start_server(echo, "127.0.0.1", PORT, ssl=context)
    await ask(LARGE, "any.test", None)
    await ask(b"hello", "board.test", "issuer.pem")
    await ask(b"hello", "other.test", "issuer.pem")
    await ask(b"hello", "board.test", "stranger.pem")
    server.close()


asyncio.run(main())
