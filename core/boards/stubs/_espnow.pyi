"""The built-in part of `espnow`."""

from typing import Any

MAX_DATA_LEN: int
ADDR_LEN: int
KEY_LEN: int
"""The bytes in the longest message, in an address, or in a key."""

MAX_TOTAL_PEER_NUM: int
MAX_ENCRYPT_PEER_NUM: int
"""How many peers there can be: in all, or with encryption."""

# only: esp32
RATE_LORA_250K: int
RATE_LORA_500K: int
RATE_1M: int
RATE_2M: int
RATE_5M: int
RATE_6M: int
RATE_11M: int
RATE_12M: int
RATE_24M: int
RATE_54M: int
"""A speed, for `config(rate=...)`."""

class ESPNowBase:
    """The built-in methods of `ESPNow`."""
    def __init__(self) -> None: ...
    # only: esp32
    peers_table: dict
    """The signal strength and time of each peer's last message."""

    def active(self, state=..., /) -> bool:
        """Whether it is on. With an argument, turns it on or off."""
    def config(
        self,
        # only: esp32
        name: str = ...,
        /,
        *,
        rxbuf: int = ...,
        timeout_ms: int = ...,
        # only: esp32
        rate: int = ...,
    ) -> Any:
        """Changes settings."""
    # only: esp32
    def send(self, mac_or_message, message=..., sync: bool = True, /) -> bool:
        """Sends to a peer, or to all, and tells whether they acknowledged."""
    # only: esp8266
    def send(self, mac, message, sync: bool = True, /) -> bool:
        """Sends to a peer, and tells whether it acknowledged."""
    def recvinto(self, buffers: list, timeout_ms: int | None = None, /) -> int:
        """Receives an address and a message into a list, and returns the length."""
    def set_pmk(self, key, /) -> None:
        """Sets the key that encrypts the peers' keys."""
    # only: esp32
    def add_peer(self, mac, /, lmk=..., channel: int = ..., ifidx: int = ..., encrypt: bool = ...) -> None:
        """Registers a device to send to."""
    # only: esp8266
    def add_peer(self, mac, lmk=..., channel: int = ..., /) -> None:
        """Registers a device to send to."""
    def del_peer(self, mac, /) -> None:
        """Forgets a peer."""
    # only: esp32
    def mod_peer(self, mac, /, lmk=..., channel: int = ..., ifidx: int = ..., encrypt: bool = ...) -> None:
        """Changes a peer's settings."""
    # only: esp32
    def get_peer(self, mac, /) -> tuple:
        """One peer's settings."""
    # only: esp32
    def get_peers(self) -> tuple:
        """Every peer's settings."""
    # only: esp32
    def peer_count(self) -> tuple[int, int]:
        """How many peers there are, and how many use encryption."""
    # only: esp32
    def stats(self) -> tuple[int, ...]:
        """Counts of packets sent, acknowledged, failed, received and dropped."""
    # only: esp32
    def any(self) -> bool:
        """Whether a message is waiting."""
    # only: esp32
    def irq(self, callback, argument=..., /) -> None:
        """Has a function called when a message arrives."""
