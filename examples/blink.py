"""Blink the Pico's LED."""

import time

from machine import Pin

led = Pin("LED", Pin.OUT)


def blink(pause_ms: int) -> None:
    led.on()
    time.sleep_ms(pause_ms)
    led.off()
    time.sleep_ms(pause_ms)


for count in range(1, 5):
    print("blink", count)
    blink(250)
