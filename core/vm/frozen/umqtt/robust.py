"""An MQTT client that connects again whenever the connection fails."""

import time

from . import simple

if False:
    from collections.abc import Callable
    from typing import Any


class MQTTClient(simple.MQTTClient):
    DELAY = 2
    DEBUG = False

    def delay(self, i: int) -> None:
        time.sleep(self.DELAY)

    def log(self, in_reconnect: bool, e: OSError) -> None:
        if self.DEBUG:
            print("mqtt reconnect:" if in_reconnect else "mqtt:", repr(e))

    def reconnect(self) -> int:
        failures = 0
        while True:
            try:
                return self.connect(clean_session=False)
            except OSError as error:
                failures += 1
                self.log(True, error)
                self.delay(failures)

    def publish(self, topic: str | bytes, msg: str | bytes, retain: bool = False, qos: int = 0) -> None:
        self._retry(-1, simple.MQTTClient.publish, topic, msg, retain, qos)

    def wait_msg(self) -> int | None:
        return self._retry(-1, simple.MQTTClient.wait_msg)

    def check_msg(self, attempts: int = 2) -> int | None:
        return self._retry(attempts, MQTTClient._look)

    def _look(self) -> int | None:
        self.sock.setblocking(False)
        return super().wait_msg()

    def _retry(self, attempts: int, action: Callable[..., Any], *args: Any) -> Any:
        """A negative number of attempts is no limit."""
        while attempts != 0:
            attempts -= 1
            try:
                return action(self, *args)
            except OSError as error:
                self.log(False, error)
                self.reconnect()
        return None
