"""The 1-Wire bus."""

import _onewire

if False:
    from machine import Pin


class OneWireError(Exception):
    pass


class OneWire:
    MATCH_ROM = 0x55
    SEARCH_ROM = 0xF0
    SKIP_ROM = 0xCC

    def __init__(self, pin: "Pin") -> None:
        pin.init(pin.OPEN_DRAIN, pin.PULL_UP)
        self.pin = pin

    def reset(self, required: bool = False) -> bool:
        if _onewire.reset(self.pin):
            return True
        if required:
            raise OneWireError
        return False

    def readbit(self) -> int:
        return _onewire.readbit(self.pin)

    def writebit(self, value: int) -> None:
        _onewire.writebit(self.pin, value)

    def readbyte(self) -> int:
        return _onewire.readbyte(self.pin)

    def writebyte(self, value: int) -> None:
        _onewire.writebyte(self.pin, value)

    def readinto(self, buf: bytearray) -> None:
        for place in range(len(buf)):
            buf[place] = self.readbyte()

    def write(self, buf: bytes) -> None:
        for byte in buf:
            self.writebyte(byte)

    def crc8(self, data: bytes) -> int:
        return _onewire.crc8(data)

    def select_rom(self, rom: bytes) -> None:
        self.reset()
        self.writebyte(self.MATCH_ROM)
        self.write(rom)

    def scan(self) -> "list[bytearray]":
        # The ROMs form a tree of bits. Each path is the start of a branch that is still to be walked.
        found, paths = [], [b""]
        while paths and len(found) < 255:
            rom = _walk(self, paths.pop(), paths)
            if rom is None:
                break
            found.append(rom)
        return found


def _walk(bus: OneWire, path: bytes, paths: "list[bytes]") -> "bytearray | None":
    """Follows `path` and then the ones, and adds to `paths` each branch that it passes."""
    if not bus.reset():
        return None
    bus.writebyte(bus.SEARCH_ROM)
    rom, taken = bytearray(8), bytearray()
    for place in range(64):
        has_zero, has_one = not bus.readbit(), not bus.readbit()
        if not (has_zero or has_one):
            return None
        bit = path[place] if place < len(path) else int(has_one)
        if has_zero and has_one and place >= len(path):
            paths.append(bytes(taken) + b"\0")
        bus.writebit(bit)
        taken.append(bit)
        rom[place // 8] |= bit << place % 8
    return rom
