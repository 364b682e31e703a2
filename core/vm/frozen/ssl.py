"""`tls`, but with certificates in files, and with no check of the other end unless it is asked for."""

import tls
from tls import *

if False:
    from typing import Any


def _content(source: Any) -> Any:
    if not isinstance(source, str):
        return source
    with open(source, "rb") as file:
        return file.read()


class SSLContext:
    def __init__(self, protocol: int) -> None:
        self._native = tls.SSLContext(protocol)
        self.verify_mode = tls.CERT_NONE

    def load_cert_chain(self, certfile: str | bytes, keyfile: str | bytes) -> None:
        self._native.load_cert_chain(_content(certfile), _content(keyfile))

    def load_verify_locations(self, cafile: str | None = None, cadata: str | bytes | None = None) -> None:
        self._native.load_verify_locations(_content(cafile) or cadata)

    def wrap_socket(
        self,
        sock: Any,
        server_side: bool = False,
        do_handshake_on_connect: bool = True,
        server_hostname: str | None = None,
    ) -> Any:
        self._native.verify_mode = self.verify_mode
        # The context's protocol decides the side.
        return self._native.wrap_socket(
            sock, do_handshake_on_connect=do_handshake_on_connect, server_hostname=server_hostname
        )


def wrap_socket(
    sock: Any,
    server_side: bool = False,
    key: str | bytes | None = None,
    cert: str | bytes | None = None,
    cert_reqs: int = tls.CERT_NONE,
    cadata: str | bytes | None = None,
    server_hostname: str | None = None,
    do_handshake: bool = True,
) -> Any:
    context = SSLContext(tls.PROTOCOL_TLS_SERVER if server_side else tls.PROTOCOL_TLS_CLIENT)
    context.verify_mode = cert_reqs
    if cadata:
        context.load_verify_locations(None, cadata)
    if key or cert:
        context.load_cert_chain(cert, key)
    return context.wrap_socket(sock, server_side, do_handshake, server_hostname)
