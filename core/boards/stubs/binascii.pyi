"""Bytes as text, and back."""

def a2b_base64(text, /) -> bytes:
    """The bytes that Base64 text stands for."""

def b2a_base64(data, /, newline: bool = True) -> bytes:
    """Bytes as Base64, with a line break at the end unless told otherwise."""

def hexlify(data, separator=..., /) -> bytes:
    """Two hexadecimal digits for each byte."""

def unhexlify(digits, /) -> bytes:
    """The bytes that pairs of hexadecimal digits spell."""

# not: esp8266
def crc32(data, start: int = 0, /) -> int:
    """The CRC-32 of some bytes. Pass an earlier result to carry on from it."""
