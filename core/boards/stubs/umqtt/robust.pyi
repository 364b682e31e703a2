"""An MQTT client that connects again after a failure."""

from typing import Any

from umqtt.simple import MQTTClient as _Simple

class MQTTClient(_Simple):
    """A client whose calls try again until they work."""

    DELAY: float
    """The seconds between attempts."""

    DEBUG: bool
    """Whether failures are printed."""

    def delay(self, i: int) -> None:
        """Waits before another attempt."""
    def log(self, in_reconnect: bool, e) -> None:
        """Prints a failure, if `DEBUG` is set."""
    def reconnect(self) -> int:
        """Tries to connect until it works."""
    def check_msg(self, attempts: int = 2) -> Any:
        """Handles one message, if one is there."""
