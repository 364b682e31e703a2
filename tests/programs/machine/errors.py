# board: pico
# Pins and buses that the RP2040 cannot provide.
from machine import ADC, I2C, PWM, SPI, UART, WDT, Pin, Timer


def show(label, action):
    try:
        print(label, "->", repr(action()))
    except Exception as e:
        print(label, "->", type(e).__name__ + ":", e)


show("Pin(30)", lambda: Pin(30))
show("Pin(-1)", lambda: Pin(-1))
show("Pin('D4')", lambda: Pin("D4"))
show("Pin(1.0)", lambda: Pin(1.0))
show("Pin()", lambda: Pin())
show("Pin keyword", lambda: Pin(2, Pin.OUT, speed=1))
show("I2C(2)", lambda: I2C(2))
show("I2C scl on an sda pin", lambda: I2C(0, scl=Pin(4), sda=Pin(5)))
show("I2C pins of the other bus", lambda: I2C(0, scl=Pin(3), sda=Pin(2)))
show("I2C bad sda", lambda: I2C(1, scl=Pin(3), sda=Pin(4)))
show("SPI(2)", lambda: SPI(2))
show("SPI bad sck", lambda: SPI(0, sck=Pin(10), mosi=Pin(3), miso=Pin(4)))
show("SPI bad mosi", lambda: SPI(0, sck=Pin(2), mosi=Pin(4), miso=Pin(4)))
show("SPI bad miso", lambda: SPI(0, sck=Pin(2), mosi=Pin(3), miso=Pin(5)))
show("SPI LSB first", lambda: SPI(0, firstbit=SPI.LSB))
show("UART(2)", lambda: UART(2))
show("UART bad tx", lambda: UART(0, tx=Pin(4), rx=Pin(1)))
show("UART bad rx", lambda: UART(1, tx=Pin(4), rx=Pin(1)))
show("ADC(Pin(15))", lambda: ADC(Pin(15)))
show("ADC(5)", lambda: ADC(5))
show("ADC(30)", lambda: ADC(30))
show("ADC.read", lambda: ADC(26).read())
show("ADC.atten", lambda: ADC(26).atten(3))
show("PWM(30)", lambda: PWM(30))
show("PWM 7 Hz", lambda: PWM(Pin(0)).freq(7))
show("PWM 100 MHz", lambda: PWM(Pin(0)).freq(100_000_000))
show("PWM.duty", lambda: PWM(Pin(0)).duty(512))
show("Timer(0)", lambda: Timer(0))
show("WDT(1)", lambda: WDT(1))
show("WDT 9 s", lambda: WDT(timeout=9000))
