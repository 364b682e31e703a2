# board: esp32
# Buses, timers and clocks. Checked against the port's source, and not recorded from a board.
import esp32
import machine
import os
import time
from machine import I2C, RTC, SPI, UART, WDT, Timer


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


print(machine.freq(), len(machine.unique_id()), time.time(), time.localtime(), time.mktime(time.gmtime(-5)))
show(lambda: machine.freq(100_000_000))
RTC().init((2024, 2, 29, 12, 30, 0, 0, 0))
print(RTC().datetime()[:7], time.time())
show(lambda: RTC().memory(bytes(2049)))
show(lambda: WDT(timeout=0))

print(I2C(0), I2C(1, scl=22, sda=21, freq=100_000), I2C(1), I2C(1).scan())
show(lambda: I2C(0).writeto(8, b"x"))
show(lambda: I2C(2))
print(I2C(-1, 22, 21))
print(SPI(1), SPI(2, 27_000_000, miso=None))
spi = SPI(1)
spi.deinit()
show(lambda: spi.write(b"x"))
show(lambda: SPI(0))
print(UART(2), UART(1, 9600, tx=4, rx=-1, invert=UART.INV_TX, flow=UART.RTS | UART.CTS))
print(UART(2).write(bytes(2000)), UART(2).txdone(), UART(2).read())
show(lambda: UART(3))
show(lambda: UART(1, bits=9))
show(lambda: UART(1).irq(print, UART.IRQ_RX, hard=True))

print(Timer(0) is Timer(0), Timer(-1) is Timer(-1))
timer = Timer(1, mode=Timer.ONE_SHOT, period=20, callback=lambda it: print("due", it is timer, [1.5]))
time.sleep_ms(5)
print(timer.value())
time.sleep_ms(20)
show(lambda: Timer(4))
show(lambda: Timer(0, period=1, hard=True))
show(lambda: Timer(0, period=0))

start = time.ticks_cpu()
time.sleep_ms(10)
with open("stamped", "w"):
    print(time.ticks_diff(time.ticks_cpu(), start) // 160_000, os.stat("stamped")[8] - time.time())

store = esp32.NVS("app")
store.set_blob("name", "abc")
show(lambda: store.get_i32("name"))
show(lambda: store.get_blob("name", bytearray(2)))
show(lambda: store.set_blob("big", bytes(30_000)))
show(lambda: esp32.RMT(0))
