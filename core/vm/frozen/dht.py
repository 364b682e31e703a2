"""The DHT11 and DHT22 sensors of temperature and humidity."""

from machine import dht_readinto

if False:
    from machine import Pin


class DHTBase:
    def __init__(self, pin: "Pin") -> None:
        self.pin, self.buf = pin, bytearray(5)

    def measure(self) -> None:
        dht_readinto(self.pin, self.buf)
        check = self.buf[4]
        if (sum(self.buf) - check) % 256 != check:
            raise Exception("checksum error")  # noqa: TRY002 - as on the board


class DHT11(DHTBase):
    def temperature(self) -> int:
        return self.buf[2]

    def humidity(self) -> int:
        return self.buf[0]


class DHT22(DHTBase):
    def temperature(self) -> float:
        is_negative, upper = divmod(self.buf[2], 128)
        return (upper * 256 + self.buf[3]) * (-0.1 if is_negative else 0.1)

    def humidity(self) -> float:
        return (self.buf[0] * 256 + self.buf[1]) * 0.1
