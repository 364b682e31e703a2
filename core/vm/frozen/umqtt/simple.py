"""A client for MQTT 3.1.1, with the API of the firmware's. It has qualities of service 0 and 1."""

import socket

if False:
    from collections.abc import Callable
    from typing import Any

_CONNECT = 0x10
_CONNECTED = 0x20
_PUBLISH = 0x30
_PUBLISHED = 0x40
_SUBSCRIBE = 0x82
_SUBSCRIBED = 0x90
_UNSUBSCRIBE = 0xA2
_UNSUBSCRIBED = 0xB0
_PING = 0xC0
_PONG = 0xD0
_DISCONNECT = 0xE0
_REFUSED = 0x80


class MQTTException(Exception):
    pass


def _number(value: int) -> bytes:
    return value.to_bytes(2, "big")


def _text(value: str | bytes) -> bytes:
    value = bytes(memoryview(value))
    return _number(len(value)) + value


class MQTTClient:
    def __init__(
        self,
        client_id: str | bytes,
        server: str,
        port: int = 0,
        user: str | bytes | None = None,
        password: str | bytes | None = None,
        keepalive: int = 0,
        ssl: Any = None,
        ssl_params: dict[str, Any] | None = None,
    ) -> None:
        self.server, self.port = server, port or (8883 if ssl else 1883)
        self.client_id, self.user, self.pswd = client_id, user, password
        self.keepalive, self.ssl, self.ssl_params = keepalive, ssl, ssl_params or {}
        self.sock = self.cb = self.lw_topic = self.lw_msg = None
        self.pid, self.lw_qos, self.lw_retain = 0, 0, False
        self._reply = b""

    def set_callback(self, f: Callable[[bytes, bytes], Any]) -> None:
        self.cb = f

    def set_last_will(self, topic: str | bytes, msg: str | bytes, retain: bool = False, qos: int = 0) -> None:
        if not topic or qos not in (0, 1, 2):
            raise AssertionError
        self.lw_topic, self.lw_msg, self.lw_retain, self.lw_qos = topic, msg, retain, qos

    def connect(self, clean_session: bool = True, timeout: float | None = None) -> int:
        self._open(timeout)
        flags, fields = clean_session << 1, [self.client_id]
        if self.lw_topic:
            flags |= 0x04 | self.lw_qos << 3 | self.lw_retain << 5
            fields += [self.lw_topic, self.lw_msg]
        if self.user:
            flags |= 0xC0
            fields += [self.user, self.pswd]
        self._send(_CONNECT, _text("MQTT"), bytes([4, flags]), _number(self.keepalive), *map(_text, fields))
        if self._take(1)[0] != _CONNECTED:
            raise AssertionError
        has_session, refusal = self._take_body()
        if refusal:
            raise MQTTException(refusal)
        return has_session & 1

    def disconnect(self) -> None:
        self._send(_DISCONNECT)
        self.sock.close()

    def ping(self) -> None:
        self._send(_PING)

    def publish(self, topic: str | bytes, msg: str | bytes, retain: bool = False, qos: int = 0) -> None:
        if qos not in (0, 1):
            raise AssertionError
        ticket = self._next_ticket() if qos else b""
        self._send(_PUBLISH | qos << 1 | retain, _text(topic), ticket, memoryview(msg))
        if qos:
            self._await(_PUBLISHED, ticket)

    def subscribe(self, topic: str | bytes, qos: int = 0) -> None:
        if self.cb is None:
            raise AssertionError("Subscribe callback is not set")
        ticket = self._next_ticket()
        self._send(_SUBSCRIBE, ticket, _text(topic), bytes([qos]))
        if self._await(_SUBSCRIBED, ticket)[0] == _REFUSED:
            raise MQTTException(_REFUSED)

    def unsubscribe(self, topic: str | bytes) -> None:
        ticket = self._next_ticket()
        self._send(_UNSUBSCRIBE, ticket, _text(topic))
        self._await(_UNSUBSCRIBED, ticket)

    def wait_msg(self) -> int | None:
        """Gives the packet's first byte, unless there was none or it only answered a ping."""
        first = self.sock.read(1)
        self.sock.setblocking(True)
        if first is None:
            return None
        kind = (first or self._take(1))[0]
        body = self._take_body()
        if kind & 0xF0 == _PUBLISH:
            self._deliver(kind >> 1 & 3, body)
        else:
            self._reply = body
        return None if kind == _PONG else kind

    def check_msg(self) -> int | None:
        self.sock.setblocking(False)
        return self.wait_msg()

    def _open(self, timeout: float | None) -> None:
        self.sock = socket.socket()
        self.sock.settimeout(timeout)
        self.sock.connect(socket.getaddrinfo(self.server, self.port)[0][-1])
        if self.ssl is True:
            from ssl import wrap_socket

            self.sock = wrap_socket(self.sock, **self.ssl_params)
        elif self.ssl:
            self.sock = self.ssl.wrap_socket(self.sock, server_hostname=self.server)

    def _next_ticket(self) -> bytes:
        self.pid = self.pid % 0xFFFF + 1
        return _number(self.pid)

    def _send(self, kind: int, *parts: Any) -> None:
        head, length = bytearray([kind]), sum(map(len, parts))
        while length > 0x7F:
            head.append(length & 0x7F | 0x80)
            length >>= 7
        head.append(length)
        for part in (head,) + parts:
            self.sock.write(part)

    def _take(self, count: int) -> bytes:
        data = self.sock.read(count)
        if len(data) < count:
            raise OSError(-1)
        return data

    def _take_body(self) -> bytes:
        length = 0
        for shift in range(0, 28, 7):
            digit = self._take(1)[0]
            length |= (digit & 0x7F) << shift
            if digit < 0x80:
                break
        return self._take(length)

    def _deliver(self, qos: int, body: bytes) -> None:
        topic_end = 2 + int.from_bytes(body[:2], "big")
        start = topic_end + 2 if qos else topic_end
        self.cb(body[2:topic_end], body[start:])
        if qos == 2:
            raise AssertionError
        if qos:
            self._send(_PUBLISHED, body[topic_end:start])

    def _await(self, kind: int, ticket: bytes) -> bytes:
        """What follows the ticket in its reply. Messages that come first are delivered."""
        while self.wait_msg() != kind or not self._reply.startswith(ticket):
            pass
        return self._reply[len(ticket) :]
