# str.format, f-strings and the % operator.
from collections import namedtuple


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


show(
    lambda: ("{} {!r} {{}}".format("a", "b"), "{1}{0}{1}".format("a", "b"), "{x}/{y:>4}".format(x=1, y="z")),
    lambda: "{:5}|{:<5}|{:^5}|{:*>5}|{:05}|{:+}|{:,}|{:#x}|{:#010b}".format(1, 2, 3, 4, -5, 6, 1234567, 255, 5),
    lambda: "{:.2f}|{:8.3e}|{:.0%}|{:g}|{:5}|{:f}|{:.3d}".format(3.14159, 12345.678, 0.5, 1e-5, 1.0, 2, 7),
    lambda: "{}|{:}|{:5}|{!s:5}|{!r:.3}|{:d}|{:X}".format(True, 1.0, True, True, "abcd", 1 << 70, -(1 << 70)),
    lambda: "{:{}.{}f}|{:{fill}^{width}}".format(2.5, 7, 2, "a", fill="_", width=4),
)
level = 21.456
show(
    lambda: f"{level:.1f} {level=} {[1, 'a']} {'q'!r:>5}",
)
for pattern in ("{", "}", "{!x}", "{!", "{!rr}", "{}{0}", "{0}{}", "{1}", "{}{}", "{k}", "{0.a}", "{:s}", "{:zz}"):
    show(lambda: pattern.format(1))
show(
    lambda: "{:d}".format("a"),
    lambda: "{:x}".format(1.5),
    lambda: "{:=5}".format("a"),
    lambda: "{:5}".format([]),
    lambda: "%d|%5d|%-5d|%05d|%+d|% d|%.3d|%x|%#X|%#o|%d" % (1, 2, 3, -4, 5, 6, 7, 255, 255, 8, -2.7),
    lambda: "%s|%r|%5s|%-5s|%05s|%.2s|%c%c|%3c|%%" % ("a", "a", 1, None, "z", "abc", 65, "b", 67),
    lambda: "%f|%.1f|%08.2f|%e|%g|%*d|%.*f" % (1, 0.25, -1.5, 100.0, 1e20, 4, 1, 2, 1 / 3),
    lambda: ("%(a)s %(b)03d" % {"a": 1, "b": 2}, "%s" % [1], "%s" % {1: 2}, "%s-%s" % namedtuple("P", "x y")(1, 2), "" % ()),
)
for pattern in ("%", "%5", "%s %s", "", "%q", "%(a)s", "%*d"):
    show(lambda: pattern % 1)
show(
    lambda: "%(a" % {},
    lambda: "%(a)s" % {},
    lambda: "%d" % "a",
    lambda: "%c" % "ab",
    lambda: "%c" % 1.5,
    lambda: "%c" % 0x110000,
)


class Nested:
    def __str__(self):
        return "<%s>" % "{:>3}".format(str(7))


show(
    lambda: "a{}b{}".format(Nested(), "%s!" % Nested()),
)
