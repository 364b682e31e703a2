"""The prompt, over Wi-Fi."""

from typing import Any

listen_s: Any
client_s: Any
"""The listening socket and the client's, or `None`."""

DEBUG: int
"""Whether the handshake is printed."""

static_host: str
"""Where a browser is sent for the client's page."""

def start(port: int = 8266, password: str | None = None, accept_handler=...) -> None:
    """Listens in the background."""

def start_foreground(port: int = 8266, password: str | None = None) -> None:
    """Waits for one client."""

def stop() -> None:
    """Closes the connections."""

def setup_conn(port: int, accept_handler) -> Any:
    """Opens the listening socket."""

def accept_conn(listen_sock) -> bool:
    """Takes a client, and gives it the prompt."""

def server_handshake(cl) -> bool:
    """Answers a client's request for a WebSocket."""

def send_html(cl) -> None:
    """Sends a browser the client's page."""
