# The re module.
import re


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


def groups(found, count):
    return found and [found.group(number) for number in range(count)]


show(
    lambda: groups(re.match(r"\$(\w+),(\d+\.?\d*),([NS])?", "$GPGGA,4807.038,E"), 4),
    lambda: groups(re.search("(a|ab)(c|bcd)(d*)", "xabcd"), 4),
    lambda: [re.search(pattern, "<a><bb>").group(0) for pattern in ("<.*>", "<.*?>", "b+?", "b??>", "(?:<.>)+", "[^<a>]+", ">$")],
    lambda: [bool(re.match(pattern, "a{2}-]")) for pattern in ("a{2}", "aa", r"[a-c]\W\d[}-]+\]$", r"[\d\s]", "|x", "^$", r"\D\S")],
    lambda: (re.search(b"[\x01-\x03]+", b"a\x02\x03").group(0), re.match("a", "ba"), re.match("(a)", "a")),
    lambda: re.match("a", "a").group(1),
)
word = re.compile("[a-z]+")
show(
    lambda: (word.match("12ab34", 2).group(0), word.search("12abc", 0, 4).group(0), word.search("ab", 9), re.compile("^b").search("ab", 1)),
    lambda: (word.split("1a2bc3"), word.split("1a2bc3", 1), re.compile("x*").split("axb")),
    lambda: re.compile("(a)").split("bab"),
    lambda: (re.sub(r"(\w+)=(\d)?", r"\2:\g<1>\\\q", "a=1 b="), word.sub(lambda found: found.group(0).upper(), "a b c", 2)),
    lambda: (re.sub("x", "y", "none"), re.sub(b"a+", b"", b"caab")),
    lambda: re.sub("a", r"\1", "a"),
)
for pattern in ("(", "a)", "[a", "*", "a**", "^+", "\\", "(?:)*", "(" + "a" * 62 + ")?", "a|" + "b" * 64, "()" * 64):
    show(lambda: re.compile(pattern))
show(
    lambda: re.match("(a*)*", "aa"),
)
