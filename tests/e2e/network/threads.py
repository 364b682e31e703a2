# A thread for each client. Each waits, in its own way, for one that began to wait before it.
import _thread
import select
import socket
import sys
import time

address = socket.getaddrinfo("127.0.0.1", int(sys.argv[1]))[0][-1]
server = socket.socket()
server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
server.bind(address)
server.listen(4)


def by_poll(client):
    poll = select.poll()
    poll.register(client, select.POLLIN)
    poll.poll()
    return client.recv(3)


WAYS = [
    lambda client: client.recv(3),
    lambda client: client.readline(),
    lambda client: client.read(3),
    by_poll,
]


def shout(client, receive):
    while line := receive(client):
        client.write(line.upper())
    client.close()


def accept():
    for receive in WAYS:
        _thread.start_new_thread(shout, (server.accept()[0], receive))


_thread.start_new_thread(accept, ())
clients = []
for _ in WAYS:
    clients.append(socket.socket())
    clients[-1].connect(address)
    time.sleep_ms(20)
for word in (b"ab\n", b"cd\n"):
    for client in clients:
        client.write(word)
        print(client.readline())
clients[0].settimeout(0.05)
try:
    clients[0].recv(1)
except OSError:
    print("timed out")
for client in clients:
    client.close()
