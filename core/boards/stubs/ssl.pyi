"""Encrypted connections."""

from typing import Any

from tls import _Socket
from tls import CERT_NONE as CERT_NONE
from tls import PROTOCOL_TLS_CLIENT as PROTOCOL_TLS_CLIENT
from tls import PROTOCOL_TLS_SERVER as PROTOCOL_TLS_SERVER

# not: esp8266
from tls import CERT_OPTIONAL as CERT_OPTIONAL

# not: esp8266
from tls import CERT_REQUIRED as CERT_REQUIRED

# not: esp8266
from tls import MBEDTLS_VERSION as MBEDTLS_VERSION

# not: esp8266
from tls import PROTOCOL_DTLS_CLIENT as PROTOCOL_DTLS_CLIENT

# not: esp8266
from tls import PROTOCOL_DTLS_SERVER as PROTOCOL_DTLS_SERVER

tls: Any
"""A module that this one imports."""

class SSLContext:
    """Keys, certificates and settings for connections. It checks no certificate until told to."""
    def __init__(self, protocol: int, /) -> None: ...
    verify_mode: int
    """Whether the other end is checked: a `CERT_` constant."""

    def load_cert_chain(self, certfile, keyfile) -> None:
        """Takes this end's certificate and key, as paths or as bytes."""
    def load_verify_locations(self, cafile=None, cadata=None) -> None:
        """Takes the certificates to trust, as a path or as bytes."""
    def wrap_socket(
        self, sock, server_side: bool = False, do_handshake_on_connect: bool = True, server_hostname=None
    ) -> _Socket:
        """Encrypts a connected socket."""

def wrap_socket(
    sock,
    server_side: bool = False,
    key=None,
    cert=None,
    cert_reqs: int = ...,
    cadata=None,
    server_hostname=None,
    do_handshake: bool = True,
) -> _Socket:
    """Encrypts a connected socket. By default it checks no certificate."""
