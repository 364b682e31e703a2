# Text beyond ASCII: indexes count characters, and some methods count bytes.
def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


text = "5°C → 41°F 🌡"
show(
    lambda: (len(text), text[1], text[-1], text[-12], text[2:5], text[-4:], text[7:3], list(text[:5])),
    lambda: text[12],
    lambda: text[-13],
    lambda: (text.find("F"), text.rfind("°"), text.find("°", 2), text.count("°", -5), text.startswith("→", 4)),
    lambda: (text.split("°"), text.center(15), text.count(""), "%4s|" % "°", "{:c}".format(0x2192)),
    lambda: "é".strip("è"),
    lambda: (text.encode(), text.encode().decode() == text, str(bytearray(text, "utf8"), "utf-8")),
    lambda: text.encode("ascii"),
    lambda: text.encode("latin-1"),
    lambda: b"\xc2\xb0".decode("ascii"),
    lambda: b"\xe2\x86".decode(),
    lambda: [b"a\xff\xe2\x86b\xc2\xb0\x80".decode(name, how) for name in ("utf8", "ascii") for how in ("ignore", "replace")],
    lambda: (chr(0xD800), "\x85", b"\xf7\xbf\xbf\xbf".decode(), ord(text[-1])),
)
