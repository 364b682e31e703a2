"""The small part of CPython's `argparse` that the desktop port has."""

import sys
from collections import namedtuple

if False:
    from collections.abc import Callable
    from typing import Any


class ArgumentTypeError(BaseException):
    pass


class _UsageError(BaseException):
    pass


def _is_option(word: str) -> bool:
    return word[:1] == "-" and word not in ("-", "--")


class _Argument:
    def __init__(self, names: tuple[str, ...], settings: dict[str, Any]) -> None:
        self.names = names or (settings["dest"],)
        self.is_positional = not self.names[0].startswith("-")
        long_names = [name for name in self.names if name.startswith("--")]
        name = (long_names or self.names)[0]
        self.dest = settings.get("dest") or (
            name if self.is_positional else name.lstrip("-").replace("-", "_")
        )
        action = settings.get("action", "store")
        self.is_flag = action != "store"
        switched = {"store_true": True, "store_false": False}.get(action)
        self.const = settings.get("const") if switched is None else switched
        self.default = settings.get("default", None if switched is None else not switched)
        self.count = settings.get("nargs")
        self.help = settings.get("help", "")
        self.type: Callable[[Any], Any] | None = settings.get("type")
        if self.type is not None and not callable(self.type):
            raise ValueError("type is not callable")

    def convert(self, name: str, word: Any) -> Any:
        try:
            return self.type(word) if self.type else word
        except (ArgumentTypeError, TypeError, ValueError) as error:
            raise _UsageError(f"invalid value for {name}: {word} ({error})")

    def take(self, name: str, words: list[str]) -> Any:
        """Removes this argument's words from the start of the list, and gives its value."""
        if self.is_flag:
            return self.const
        if self.count == "?":
            return self.convert(name, words.pop(0) if words else self.default)
        if self.count is None and words:
            return self.convert(name, words.pop(0))
        if self.count == "*" or (self.count == "+" and words):
            return self.take_several(name, words, len(words))
        if self.count not in (None, "+"):
            values = self.take_several(name, words, int(self.count))
            if len(values) == int(self.count):
                return values
        raise _UsageError("expecting value for " + name)

    def take_several(self, name: str, words: list[str], most: int) -> list[Any]:
        values, is_literal = [], False
        while words and len(values) < most and (is_literal or not _is_option(words[0])):
            word = words.pop(0)
            if word == "--" and not is_literal:
                is_literal = True
            else:
                values.append(self.convert(name, word))
        return values

    def synopsis(self) -> str:
        repeats = f"(x{self.count})" if isinstance(self.count, int) else self.count or ""
        value = [] if self.is_flag else [self.dest + repeats]
        return " ".join(value if self.is_positional else [", ".join(self.names)] + value)


class ArgumentParser:
    def __init__(self, *, description: str = "") -> None:
        self.description = description
        self._options: list[_Argument] = []
        self._positionals: list[_Argument] = []

    def add_argument(self, *names: str, **settings: Any) -> None:
        argument = _Argument(names, settings)
        (self._positionals if argument.is_positional else self._options).append(argument)

    def usage(self, full: bool) -> None:
        options = [f"[{option.synopsis()}]" for option in self._options]
        print("usage:", sys.argv[0], "[-h]", *(options + [it.synopsis() for it in self._positionals]))
        if not full:
            return
        print("\n" + self.description if self.description else "")
        sections = (
            ("positional", [(it.names[0], it.help) for it in self._positionals]),
            (
                "optional",
                [("-h, --help", "show this message and exit")]
                + [(it.synopsis(), it.help) for it in self._options],
            ),
        )
        for title, rows in sections:
            if rows:
                print(f"\n{title} args:")
            for name, text in rows:
                print(f"  {name:<16}{text}")

    def parse_args(self, args: list[str] | None = None) -> Any:
        return self._parse(args, None)

    def parse_known_args(self, args: list[str] | None = None) -> tuple[Any, list[str]]:
        unknown: list[str] = []
        return self._parse(args, unknown), unknown

    def _parse(self, args: list[str] | None, unknown: list[str] | None) -> Any:
        try:
            values = self._read(list(sys.argv[1:] if args is None else args), unknown)
        except _UsageError as error:
            self.usage(False)
            print("error:", error)
            sys.exit(2)
        arguments = self._options + self._positionals
        return namedtuple("args", [it.dest for it in arguments])(*[values[it] for it in arguments])

    def _read(self, words: list[str], unknown: list[str] | None) -> dict[_Argument, Any]:
        """Words that no argument takes go to `unknown`, or without that list are an error."""
        values = {
            option: option.convert(option.dest, option.default)
            if isinstance(option.default, str)
            else option.default
            for option in self._options
        }
        named = {name: option for option in reversed(self._options) for name in option.names}
        awaits_positionals = True
        while words or awaits_positionals:
            word = words.pop(0) if words and _is_option(words[0]) else None
            if word in ("-h", "--help"):
                self.usage(True)
                sys.exit(0)
            if word in named:
                values[named[word]] = named[word].take(word, words)
                continue
            if word is None and awaits_positionals:
                values.update([(it, it.take(it.names[0], words)) for it in self._positionals])
                awaits_positionals = False
            elif unknown is None:
                raise _UsageError("unknown option " + word if word else "extra args: " + " ".join(words))
            elif word is None:
                unknown += words
                break
            else:
                unknown.append(word)
            while unknown is not None and words and not words[0].startswith("-"):
                unknown.append(words.pop(0))
        return values
