"""Ask for a message, and send it in Morse code on the Pico's LED."""

import time

from machine import Pin
from micropython import const

DOT_MS = const(120)
# In this order, a letter's place is its code as a binary number: 0 is a dot and 1 is a dash.
LETTERS = "??ETIANMSURWDKGOHVF?L?PJBXCYZQ"


def encode(letter: str) -> str:
    return bin(LETTERS.index(letter))[3:].replace("0", ".").replace("1", "-")


class Beacon:
    def __init__(self, pin: str) -> None:
        self.led = Pin(pin, Pin.OUT)

    def flash(self, dots: int) -> None:
        self.led.on()
        time.sleep_ms(dots * DOT_MS)
        self.led.off()
        time.sleep_ms(DOT_MS)

    def send(self, message: str) -> None:
        for letter in message.upper():
            if "A" <= letter <= "Z":
                print(letter, encode(letter))
                for mark in encode(letter):
                    self.flash(1 if mark == "." else 3)
            time.sleep_ms(2 * DOT_MS)


message = input("Message: ")
Beacon("LED").send(message)
print("Sent", message)
