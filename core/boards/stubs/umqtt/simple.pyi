"""A small MQTT client."""

from typing import Any, Callable

class MQTTException(Exception):
    """Raised when the broker refuses."""

class MQTTClient:
    """A connection to a broker. Its calls block."""
    def __init__(
        self,
        client_id,
        server,
        port: int = 0,
        user=None,
        password=None,
        keepalive: int = 0,
        ssl=None,
        ssl_params: dict = ...,
    ) -> None: ...
    client_id: Any
    server: Any
    port: Any
    user: Any
    pswd: Any
    keepalive: Any
    ssl: Any
    ssl_params: Any
    """A setting that the client was made with."""

    sock: Any
    cb: Any
    pid: Any
    lw_topic: Any
    lw_msg: Any
    lw_qos: Any
    lw_retain: Any
    """A part of the client's state."""

    def set_callback(self, f: Callable[[bytes, bytes], Any]) -> None:
        """Has `f(topic, message)` called for each message."""
    def set_last_will(self, topic, msg, retain: bool = False, qos: int = 0) -> None:
        """Sets what the broker publishes if this client vanishes."""
    def connect(self, clean_session: bool = True, timeout: float | None = None) -> int:
        """Connects, and tells whether the broker remembered this client."""
    def disconnect(self) -> None:
        """Says goodbye, and closes the socket."""
    def ping(self) -> None:
        """Tells the broker that this client is alive."""
    def publish(self, topic, msg, retain: bool = False, qos: int = 0) -> None:
        """Sends a message."""
    def subscribe(self, topic, qos: int = 0) -> None:
        """Asks for a topic's messages. Set the callback first."""
    def unsubscribe(self, topic) -> None:
        """Asks for no more of a topic's messages."""
    def wait_msg(self) -> Any:
        """Waits for one message, and handles it."""
    def check_msg(self) -> Any:
        """Handles one message, if one is there."""
