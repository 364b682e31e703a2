"""Network interfaces."""

from typing import Any, overload

STA_IF: int = 0
"""The interface that joins an access point."""

AP_IF: int = 1
"""The interface that is an access point."""

@overload
def country() -> str:
    """Reads or sets the two letters of the country whose radio rules apply."""

@overload
def country(code: str, /) -> None: ...
@overload
def hostname() -> str:
    """Reads or sets the name that the board gives on the network."""

@overload
def hostname(name: str, /) -> None: ...

# only: wlan
def ipconfig(name: str = ..., /, **settings) -> Any:
    """Reads one setting that all interfaces share, such as `"dns"`, or changes some."""

# only: cyw43 stm32
def route() -> list:
    """The interfaces that are registered."""

# only: wlan
STAT_IDLE: int
STAT_CONNECTING: int
STAT_GOT_IP: int
"""A result of `WLAN.status` on the way to a connection."""

# only: wlan
STAT_NO_AP_FOUND: int
STAT_WRONG_PASSWORD: int
STAT_CONNECT_FAIL: int
"""A result of `WLAN.status` that tells why connecting failed."""

# only: esp32
STAT_ASSOC_FAIL: int
STAT_BEACON_TIMEOUT: int
STAT_HANDSHAKE_TIMEOUT: int
STAT_NO_AP_FOUND_IN_AUTHMODE_THRESHOLD: int
STAT_NO_AP_FOUND_IN_RSSI_THRESHOLD: int
STAT_NO_AP_FOUND_W_COMPATIBLE_SECURITY: int
"""A result of `WLAN.status` with a finer reason for a failure."""

# only: esp32 esp8266
def phy_mode(mode: int = ..., /) -> Any:
    """Reads or sets which Wi-Fi standards the radio uses."""

# only: esp32 esp8266
MODE_11B: int
MODE_11G: int
MODE_11N: int
"""A Wi-Fi standard."""

# only: esp32
MODE_LR: int
"""Espressif's own slow mode of long range."""

# only: esp32 esp8266
AUTH_OPEN: int
AUTH_WEP: int
AUTH_WPA_PSK: int
AUTH_WPA2_PSK: int
AUTH_WPA_WPA2_PSK: int
"""A kind of Wi-Fi security."""

# only: esp32
AUTH_WPA2_ENTERPRISE: int
AUTH_WPA3_PSK: int
AUTH_WPA2_WPA3_PSK: int
AUTH_WAPI_PSK: int
AUTH_OWE: int
AUTH_WPA3_ENT_192: int
AUTH_WPA3_EXT_PSK: int
AUTH_WPA3_EXT_PSK_MIXED_MODE: int
AUTH_MAX: int
"""A newer kind of Wi-Fi security."""

# only: esp32
PHY_LAN8710: int
PHY_LAN8720: int
PHY_IP101: int
PHY_RTL8201: int
PHY_DP83848: int
PHY_KSZ8041: int
PHY_KSZ8081: int
PHY_GENERIC: int
PHY_KSZ8851SNL: int
PHY_DM9051: int
PHY_W5500: int
"""An Ethernet chip, for `phy_type`."""

# only: esp32-original
PHY_LAN8670: int
"""A chip for Ethernet on a single pair, for `phy_type`."""

# only: esp32
ETH_INITIALIZED: int
ETH_STARTED: int
ETH_STOPPED: int
ETH_CONNECTED: int
ETH_DISCONNECTED: int
ETH_GOT_IP: int
"""A result of an Ethernet interface's `status`."""

# only: wlan
class _Interface:
    """The methods that all interfaces share."""
    def isconnected(self) -> bool:
        """Whether the link is up, and has an address."""
    @overload
    def ifconfig(self) -> tuple[str, str, str, str]:
        """Reads or sets the address, mask, gateway and name server."""
    @overload
    def ifconfig(self, settings, /) -> None: ...
    def ipconfig(self, name: str = ..., /, **settings) -> Any:
        """Reads one IP setting, such as `"addr4"`, or changes some."""
    def config(self, name: str = ..., /, **settings) -> Any:
        """Reads one setting of the link, such as `"mac"`, or changes some."""
    def status(self, name: str = ..., /) -> Any:
        """The state of the link, or one fact about it, such as `"rssi"`."""

# only: wlan
class WLAN(_Interface):
    """The Wi-Fi radio, as a station or as an access point."""
    def __init__(self, interface: int = 0, /) -> None: ...
    IF_STA: int = 0
    IF_AP: int = 1
    """An interface: the station, or the access point."""

    PM_NONE: int
    PM_PERFORMANCE: int
    PM_POWERSAVE: int
    """How much the radio dozes, for `config(pm=...)`."""

    SEC_OPEN: int
    SEC_WPA_WPA2: int
    """A kind of security."""

    # not: esp8266
    SEC_WPA3: int
    SEC_WPA2_WPA3: int
    """A kind of security with WPA3."""

    # only: esp32 esp8266
    SEC_WEP: int
    SEC_WPA: int
    SEC_WPA2: int
    """One older kind of security alone."""

    # only: esp32
    SEC_WPA2_ENT: int
    SEC_WAPI: int
    SEC_OWE: int
    SEC_WPA3_ENT_192: int
    SEC_WPA3_EXT_PSK: int
    SEC_WPA3_EXT_PSK_MIXED_MODE: int
    SEC_DPP: int
    SEC_WPA3_ENT: int
    SEC_WPA2_WPA3_ENT: int
    SEC_WPA_ENT: int
    """A rarer kind of security."""

    # only: esp32
    PROTOCOL_DEFAULT: int
    PROTOCOL_LR: int
    """The usual Wi-Fi standards, or Espressif's mode of long range."""

    # only: esp32
    BANDWIDTH_20: int
    BANDWIDTH_40: int
    BANDWIDTH_80: int
    BANDWIDTH_160: int
    BANDWIDTH_80_80: int
    """The width of the channel, in megahertz."""

    def active(self, state=..., /) -> bool:
        """Whether the interface is on. With an argument, turns it on or off."""
    # only: cyw43
    def connect(
        self, ssid, key=None, *, auth: int = ..., security: int = ..., bssid=None, channel: int = ...
    ) -> None:
        """Starts to join a network, and returns at once."""
    # only: esp32 esp8266
    def connect(self, ssid=None, key=None, /, *, bssid=None) -> None:
        """Starts to join a network, and returns at once."""
    def disconnect(self) -> None:
        """Leaves the network."""
    # only: cyw43
    def scan(self, *, passive: bool = False, ssid=None, essid=None, bssid=None) -> list[tuple]:
        """The name, address, channel, strength and security of each network in range."""
    # only: esp32 esp8266
    def scan(self) -> list[tuple]:
        """The name, address, channel, strength and security of each network in range."""
    # only: cyw43
    def deinit(self) -> None:
        """Powers the wireless chip down."""
    # only: cyw43
    def send_ethernet(self, frame, /) -> None:
        """Sends a raw frame."""
    # only: cyw43
    def ioctl(self, command: int, buffer, /) -> None:
        """Sends a raw command to the wireless chip."""
    # only: esp32
    def csi_enable(self, **settings) -> None:
        """Starts to record the state of the radio channel."""
    # only: esp32
    def csi_disable(self) -> None:
        """Stops recording the state of the radio channel."""
    # only: esp32
    def csi_read(self, result=..., /) -> Any:
        """The next record of the channel's state, or `None`."""
    # only: esp32
    def csi_available(self) -> int:
        """How many records are waiting."""
    # only: esp32
    def csi_dropped(self) -> int:
        """How many records were lost."""

# only: esp32
class _Lan(_Interface):
    """An Ethernet interface."""
    def active(self, state=..., /) -> bool:
        """Whether the interface is on. With an argument, turns it on or off."""

# only: esp32
def LAN(
    id=None,
    *,
    phy_addr: int,
    phy_type: int,
    mdc=None,
    mdio=None,
    reset=None,
    power=None,
    spi=None,
    cs=None,
    int=None,
    ref_clk_mode=-1,
    ref_clk=None,
) -> _Lan:
    """The interface of an Ethernet chip."""

# only: cyw43 esp32
class PPP(_Interface):
    """IP over a serial line, as to a modem."""
    def __init__(self, stream, /) -> None: ...
    SEC_NONE: int
    SEC_PAP: int
    SEC_CHAP: int
    """How to log in."""

    # only: esp32
    AUTH_NONE: int
    AUTH_PAP: int
    AUTH_CHAP: int
    """The old name of a `SEC_` constant."""

    # only: esp32
    def active(self, state=..., /) -> bool:
        """Whether the interface is on. With an argument, turns it on or off."""
    def connect(
        self,
        *,
        security: int = ...,
        user=None,
        key=None,
        # only: esp32
        authmode: int = ...,
        # only: esp32
        username=None,
        # only: esp32
        password=None,
    ) -> None:
        """Starts the link."""
    def disconnect(self) -> None:
        """Ends the link."""
    def poll(self, unused=..., /) -> int:
        """Passes the stream's input on to the network stack."""
