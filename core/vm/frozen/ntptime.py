"""Asks a time server, by SNTP (RFC 4330)."""

import socket
import struct
from time import gmtime

host = "pool.ntp.org"
timeout = 1

_PORT = 123
# Version 4, from a client.
_REQUEST = b"\x23" + bytes(47)
_TRANSMIT_TIME_OFFSET = 40
_DAY = 86400


def time() -> int:
    server = socket.getaddrinfo(host, _PORT)[0][-1]
    link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        link.settimeout(timeout)
        link.sendto(_REQUEST, server)
        (since_1900,) = struct.unpack_from(">I", link.recv(len(_REQUEST)), _TRANSMIT_TIME_OFFSET)
    finally:
        link.close()
    # The count wraps in 2036, and its top bit tells the two eras apart.
    if since_1900 < 1 << 31:
        since_1900 += 1 << 32
    years = gmtime(0)[0] - 1900
    return since_1900 - (years * 365 + (years - 1) // 4) * _DAY


def settime() -> None:
    from machine import RTC

    year, month, day, hour, minute, second, weekday = gmtime(time())[:7]
    RTC().datetime((year, month, day, weekday + 1, hour, minute, second, 0))
