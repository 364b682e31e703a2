"""The DS18S20, DS1822 and DS18B20 thermometers."""

if False:
    from onewire import OneWire

_DS18S20 = 0x10
_FAMILIES = (_DS18S20, 0x22, 0x28)


class DS18X20:
    def __init__(self, onewire: "OneWire") -> None:
        self.ow, self.buf = onewire, bytearray(9)

    def scan(self) -> "list[bytearray]":
        return [rom for rom in self.ow.scan() if rom[0] in _FAMILIES]

    def convert_temp(self) -> None:
        self.ow.reset(True)
        self.ow.write((self.ow.SKIP_ROM, 0x44))

    def write_scratch(self, rom: bytes, buf: bytes) -> None:
        _command(self.ow, rom, 0x4E)
        self.ow.write(buf)

    def read_scratch(self, rom: bytes) -> bytearray:
        _command(self.ow, rom, 0xBE)
        self.ow.readinto(self.buf)
        if self.ow.crc8(self.buf) != 0:
            raise Exception("CRC error")  # noqa: TRY002 - as on the board
        return self.buf

    def read_temp(self, rom: bytes) -> float:
        low, high, _, _, _, _, remaining, per_degree, _ = self.read_scratch(rom)
        count = ((high ^ 0x80) - 0x80) * 256 + low
        if rom[0] != _DS18S20:
            return count / 16
        # This one counts half degrees, and its counter gives the rest.
        return count // 2 - 0.25 + (per_degree - remaining) / per_degree


def _command(bus: "OneWire", rom: bytes, code: int) -> None:
    bus.reset(True)
    bus.select_rom(rom)
    bus.writebyte(code)
