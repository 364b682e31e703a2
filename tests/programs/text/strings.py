# The methods and operators of str.
def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


line = " pin 12:\thigh \r\n"
show(
    lambda: (line.strip(), line.lstrip(), line.rstrip(), line.strip(" \n\rph"), "\v\f".strip()),
    lambda: line.strip(None),
    lambda: (line.split(), line.split(None, 1), line.split(None, 0), "   ".split(), "".split(",")),
    lambda: (",a,,b,".split(","), "a::b::c".split("::", 1), "aaaaa".rsplit("aa", 5), "a,b,c".rsplit(",", 1)),
    lambda: line.split(""),
    lambda: line.split(b" "),
    lambda: line.rsplit(None, 1),
    lambda: ("a\r\nb\rc\n\nd".splitlines(), "a\r\nb\r".splitlines(keepends=True), "".splitlines()),
    lambda: ("k=v=w".partition("="), "k=v=w".rpartition("="), "k".partition("="), "k".rpartition("=")),
    lambda: ("-".join("abc"), ", ".join(str(n) for n in range(3)), "x".join([]), "".join(("a", "", "bc"))),
    lambda: "".join(["a", 1]),
    lambda: [line.find("i", start, end) for start, end in ((0, 3), (3, None), (-6, -1), (9, 2), (None, 99))],
    lambda: (line.rfind("i"), line.find(""), line.rfind(""), line.find("", 5, 2), line.index("high")),
    lambda: line.rindex("low"),
    lambda: line.find("i", "0"),
    lambda: ("aaaa".count("aa"), "abc".count(""), "banana".count("a", 2, -1), ("ab" * 50 + "c").find("bc")),
    lambda: (line.startswith("pin", 1), line.endswith(("x", "\n")), line.endswith("12", 0, 7), line.startswith(())),
    lambda: line.startswith(1),
    lambda: ("banana".replace("an", "_"), "banana".replace("a", "oo", 2), "ab".replace("", "-"), "ab".replace("", "-", 2)),
    lambda: (line.replace("none", "") is line, line.replace(1, 2, 0) is line),
    lambda: ("Ab1é".upper(), "Ab1É".lower(), "ab".center(5), "ab".center(1)),
    lambda: [(s.isalpha(), s.isdigit(), s.isspace(), s.isupper(), s.islower()) for s in ("", "a1", "AB", "12", "\v")],
    lambda: ("ab" * 3, 2 * "ab", "ab" * -1, "" * 9, "ab" * True, "a" < "ab" <= "ab" < "b", "in" in line),
    lambda: "a" + 1,
    lambda: "a" * 1.5,
    lambda: 1 in "a",
    lambda: (line[1], line[-1], line[1:4], line[-3:], line[5:2], line[-99:99]),
    lambda: line[16],
    lambda: line[::2],
    lambda: line[1.0],
    lambda: ["it's", 'a "b"', "both '\"", "\0\x7f\\\t"],
    lambda: str(object=1),
)
long = "key" * 100
show(
    lambda: ({long: 1}["key" * 99 + "key"], hash(long), hash(""), long == long[:-1] + "z"),
)


class Name(str):
    pass


show(
    lambda: (Name("ab").upper(), Name("ab") == "ab", "ab" == Name("ab"), Name("ab")[1], len(Name("ab")), list(Name("ab"))),
)
