# board: pico_w
from machine import Pin

led = Pin("LED", Pin.OUT)
led.toggle()
print(led, led.value(), led is Pin.board.WL_GPIO0, hasattr(Pin.board, "GP25"))
for attempt in (lambda: Pin(30), lambda: led.init(Pin.IN, Pin.PULL_UP)):
    try:
        attempt()
    except ValueError as error:
        print(error)
