# The binascii module.
import binascii


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


show(
    lambda: [binascii.b2a_base64(b"\xfb\xff\x00abc"[:length]) for length in range(7)],
    lambda: binascii.b2a_base64(bytearray(b"ab"), newline=False),
)
for text in ("", "YQ==", "YWI=", "YW!J j\n", "YQ==YQ==", "=YQ=\n=", "YQ=", "YQ", "Y===", "+/8A"):
    show(lambda: binascii.a2b_base64(text))
show(
    lambda: (binascii.hexlify(b"\x01\xab"), binascii.hexlify(b"abc", "-"), binascii.unhexlify("01aB")),
    lambda: binascii.unhexlify("abc"),
    lambda: (binascii.crc32(b"123456789"), binascii.crc32(b"6789", binascii.crc32(b"12345")), binascii.crc32(b"", -1)),
)
