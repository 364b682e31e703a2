# board: pico
# Buses with nothing attached. Each line ends with the time taken, to the nearest 10 ms.
import time
from machine import I2C, SPI, UART, Pin, SoftI2C, SoftSPI


def show(action):
    start = time.ticks_ms()
    try:
        result = repr(action())
    except Exception as error:
        result = f"{type(error).__name__}: {error}"
    print(result, round(time.ticks_diff(time.ticks_ms(), start), -1))


i2c = I2C(0, freq=100_000)
show(i2c.scan)
show(lambda: i2c.writeto(0x3C, b"a"))
show(lambda: i2c.writeto(0x3C, b""))
show(lambda: i2c.writevto(0x3C, (b"", b"a")))
show(lambda: i2c.readfrom(0x3C, 1))
show(lambda: i2c.readfrom_mem(0x3C, 0, 1))
show(lambda: i2c.writeto_mem(0x3C, 0, b"a", addrsize=12))
show(i2c.start)
print(I2C(0))

# A soft bus has no pull-ups unless its pins were given them.
show(lambda: SoftI2C(20, 21).writeto(0x3C, b"a"))
soft = SoftI2C(Pin(20, pull=Pin.PULL_UP), Pin(21, pull=Pin.PULL_UP))
show(lambda: soft.readfrom_mem_into(0x3C, 0, bytearray(1)))
buffer = bytearray(2)
show(lambda: (soft.start(), soft.write(b"ab"), soft.readinto(buffer), soft.stop(), buffer))

spi = SPI(0, 100_000)
show(lambda: spi.write(bytes(500)))
show(lambda: spi.read(2, 0xAA))
show(lambda: spi.write_readinto(b"a", buffer))
spi.init(baudrate=2_000_000, polarity=1)
print(spi, Pin(18)(), SPI(1, miso=None))
show(lambda: SoftSPI(sck=2, mosi=3, miso=Pin(6, pull=Pin.PULL_UP)).read(2))
show(lambda: SoftSPI(sck=2))

uart = UART(0, 1000, timeout=30)
show(lambda: (Pin(0)(), uart.any(), uart.read()))
show(lambda: (uart.write("hello"), uart.txdone()))
show(lambda: (uart.flush(), uart.txdone()))
# The buffer and the FIFO take 289 characters, and room for more comes later than the timeout.
show(lambda: uart.write(bytes(400)))
uart.deinit()

uart = UART(1, 1000)
uart.irq(lambda source: print("nearly sent", source.irq().flags()), UART.IRQ_TXIDLE)
show(lambda: (uart.write(bytes(40)), time.sleep_ms(340)))
show(uart.flush)
show(lambda: uart.irq(print, 1))
show(lambda: uart.init(rxbuf=40000))
uart.deinit()
