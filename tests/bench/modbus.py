# A Modbus RTU client and server that talk through memory: framing, CRC-16 and a register map.
import struct
from array import array


def crc16(data):
    crc = 0xFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ 0xA001 if crc & 1 else crc >> 1
    return crc


def frame(payload):
    return payload + struct.pack("<H", crc16(payload))


class ModbusError(Exception):
    pass


class Server:
    def __init__(self):
        self.registers = array("H", range(64))
        self.handlers = {3: self.read, 6: self.write}

    def read(self, address, count):
        if address + count > len(self.registers):
            raise ModbusError(2)
        reply = bytearray(1 + 2 * count)
        reply[0] = 2 * count
        for n in range(count):
            struct.pack_into(">H", reply, 1 + 2 * n, self.registers[address + n])
        return reply

    def write(self, address, value):
        self.registers[address % 64] = value
        return struct.pack(">HH", address, value)

    def handle(self, request):
        view = memoryview(request)
        assert crc16(view) == 0
        unit, function, first, second = struct.unpack_from(">BBHH", view)
        try:
            return frame(bytes([unit, function]) + self.handlers[function](first, second))
        except ModbusError as error:
            return frame(bytes([unit, function | 0x80, error.args[0]]))


def main():
    server, total, failures = Server(), 0, 0
    for n in range(14000):
        server.handle(frame(struct.pack(">BBHH", 1, 6, n % 70, n * 7 & 0xFFFF)))
        reply = server.handle(frame(struct.pack(">BBHH", 1, 3, n % 64, 1 + n % 6)))
        if reply[1] & 0x80:
            failures += 1
        else:
            total = (total + sum(struct.unpack(">%dH" % (reply[2] // 2), reply[3:-2]))) % 1000003
    print(total, failures)


main()
