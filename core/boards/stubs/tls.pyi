"""Encrypted connections. `ssl` wraps this module."""

from typing import Any

PROTOCOL_TLS_CLIENT: int
PROTOCOL_TLS_SERVER: int
"""The end of a TLS connection that a context is for."""

# not: esp8266
PROTOCOL_DTLS_CLIENT: int
PROTOCOL_DTLS_SERVER: int
"""The end of a DTLS connection, over datagrams, that a context is for."""

CERT_NONE: int
"""Do not check who the other end is."""

# not: esp8266
CERT_OPTIONAL: int
CERT_REQUIRED: int
"""Check the other end's certificate: if it has one, or always."""

# not: esp8266
MBEDTLS_VERSION: str
"""The version of the library that does the work."""

class _Socket:
    """An encrypted connection."""
    def read(self, size: int = -1, /) -> bytes:
        """Reads `size` bytes, or until the other end closes."""
    def readinto(self, buffer, size: int = ..., /) -> int:
        """Reads into a buffer, and returns the count."""
    def readline(self, size: int = -1, /) -> bytes:
        """Reads a line with its line break."""
    def write(self, data, offset_or_size: int = ..., size: int = ..., /) -> int:
        """Sends bytes, and returns the count."""
    # not: esp8266
    def recv(self, size: int, /) -> bytes:
        """Up to `size` bytes."""
    # not: esp8266
    def recv_into(self, buffer, size: int = ..., /) -> int:
        """Receives into a buffer, and returns the count."""
    # not: esp8266
    def send(self, data, /) -> int:
        """Sends some of the bytes, and returns how many."""
    # not: esp8266
    def sendall(self, data, /) -> Any:
        """Sends all of the bytes."""
    def setblocking(self, waits: bool, /) -> None:
        """Chooses whether calls wait at all."""
    # not: esp8266
    def cipher(self) -> tuple[str, str]:
        """The cipher and the protocol that were agreed."""
    # not: esp8266
    def getpeercert(self, binary: bool, /) -> bytes | None:
        """The other end's certificate, if the firmware kept it."""
    # only: unix
    def ioctl(self, request: int, argument=..., /) -> int:
        """Sends a request to the stream."""
    def close(self) -> None:
        """Ends the connection."""

class SSLContext:
    """Keys, certificates and settings for connections."""
    def __init__(self, protocol: int, /) -> None: ...
    verify_mode: int
    """Whether the other end is checked: a `CERT_` constant."""

    # not: esp8266
    verify_callback: Any
    """A function that judges each certificate."""

    def load_cert_chain(self, certificate, key, /) -> None:
        """Takes this end's certificate and key, as bytes."""
    # not: esp8266
    def load_verify_locations(self, certificates, /) -> None:
        """Takes the certificates to trust, as bytes."""
    # not: esp8266
    def get_ciphers(self) -> list[str]:
        """The names of the ciphers that it knows."""
    # not: esp8266
    def set_ciphers(self, names, /) -> None:
        """Limits the ciphers to those named."""
    def wrap_socket(
        self,
        sock,
        /,
        *,
        server_side: bool = False,
        do_handshake_on_connect: bool = True,
        server_hostname=None,
        # not: esp8266
        client_id=None,
    ) -> _Socket:
        """Encrypts a connected socket."""
