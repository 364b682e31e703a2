import errno
import gc
import select
import socket
import sys


def attempt(label: str, action: object, *args: object) -> None:
    try:
        print(label, action(*args))
    except OSError as error:
        print(label, errno.errorcode[error.errno])


address = socket.getaddrinfo("127.0.0.1", int(sys.argv[1]))[0][-1]
server = socket.socket()
server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
server.bind(address)
server.listen(1)
server.settimeout(0.01)
attempt("accept", server.accept)
server.setblocking(False)
attempt("accept", server.accept)
server.settimeout(None)

client = socket.socket()
client.connect(address)
peer, _ = server.accept()
poller = select.poll()
poller.register(peer, select.POLLIN)
print("poll", poller.poll(1))
peer.setblocking(False)
attempt("read", peer.read, 1)
attempt("recv", peer.recv, 1)
peer.settimeout(0.01)
attempt("read", peer.read, 1)
peer.settimeout(None)
attempt("recv", peer.recv, 1, socket.MSG_DONTWAIT)
client.sendall("one\ntwo three")
print("poll", poller.poll() == [(peer, select.POLLIN)])
print(peer.recv(1, socket.MSG_PEEK), peer.readline(), peer.recv(4))
client.close()
print(peer.read(), peer.recv(1))
attempt("closed", client.recv, 1)
gc.collect()

receiver, sender = (socket.socket(socket.AF_INET, socket.SOCK_DGRAM) for _ in range(2))
receiver.bind(address)
print(sender.sendto(b"ping", address))
data, origin = receiver.recvfrom(16)
receiver.sendto(data.upper(), origin)
print(sender.recv(16))
