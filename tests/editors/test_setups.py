"""The set-ups in docs/language-server.md and docs/debugging.md, as written there, in the real Neovim and Helix.

FERRULE, NEOVIM and HELIX name the programs, and NVIM_DAP the folder of that plugin.
Needs a pseudo-terminal, so not Windows.
"""

import contextlib
import json
import os
import pty
import re
import select
import subprocess
import tempfile
import termios
import time
import unittest
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent.parent / "docs"
PATIENCE_SECONDS = 60
ROWS, COLUMNS = 24, 160
# A bare escape byte would join the next key as Alt.
ESCAPE = "\x1b[27u"

LEDS = "def blink(pin):\n    pin.toggle()\n"
MAIN = "from machine import Pin\nfrom leds import blink\ncount = 1\nblink(Pin(2))\nprint(cuont)\n"
LUA = "local count = 1\ngpio.write(4, cuont)\n"
SUM = "total = 40\ntotal += 2\nprint(total)\n"


def documented(language: str, page: str = "language-server.md") -> str:
    """The page's one code block in that language."""
    [block] = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    return block


class Setups(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.home / "my project"
        sources = {"leds.py": LEDS, "main.py": MAIN, "init.lua": LUA, "sum.py": SUM}
        for name, text in {"ferrule.toml": 'board = "esp8266"', **sources}.items():
            self.write(f"my project/{name}", text)
        server_folder = Path(os.environ["FERRULE"]).resolve().parent
        self.environment = {
            **os.environ,
            **{
                f"XDG_{kind}_HOME": str(self.home / kind.lower())
                for kind in ["CONFIG", "CACHE", "DATA", "STATE"]
            },
            "PATH": f"{server_folder}{os.pathsep}{os.environ['PATH']}",
            "TERM": "xterm-256color",
        }

    def write(self, name: str, text: str) -> None:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def is_fixed_and_renamed(self) -> bool:
        texts = [(self.project / name).read_text() for name in ["leds.py", "main.py"]]
        return texts == [text.replace("blink", "flash").replace("cuont", "count") for text in [LEDS, MAIN]]

    def in_neovim(self, file: str, session: str) -> object:
        """What that session of neovim.lua saw."""
        command = [os.environ["NEOVIM"], "--headless", file, "-S", str(HERE / "neovim.lua")]
        done = subprocess.run(
            command,
            check=False,
            cwd=self.project,
            env={**self.environment, "SESSION": session},
            capture_output=True,
            text=True,
            timeout=4 * PATIENCE_SECONDS,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return json.loads(done.stdout)

    def helix(self, place: str, settings: str) -> "Terminal":
        self.write("config/helix/languages.toml", settings)
        helix = Terminal([os.environ["HELIX"], place], self.project, self.environment)
        self.addCleanup(helix.close)
        return helix

    def test_neovim(self) -> None:
        self.write("config/nvim/init.lua", documented("lua"))
        expected = {"errors": ["`cuont` is not defined; did you mean `count`?"], "definition": "class Pin:"}
        self.assertEqual(self.in_neovim("main.py", "python"), expected)
        self.assertTrue(self.is_fixed_and_renamed())

    def test_helix(self) -> None:
        helix = self.helix("main.py:5:8", documented("toml"))
        helix.expect("`cuont` is not defined")
        helix.type(" a", then="Change to `count`")
        helix.type("\r:goto 4\r r", then="rename-to:")
        helix.type("\x15flash\r", then="flash(Pin(2))")
        helix.type("ggglgd", then="class Pin:")
        helix.type(":write-quit-all\r")
        self.assertEqual(helix.wait(), 0)
        self.assertTrue(self.is_fixed_and_renamed())

    def test_lua_in_neovim(self) -> None:
        self.write("config/nvim/init.lua", documented("lua"))
        expected = {"flagged": ["cuont"], "servers_of_the_configuration": 0}
        self.assertEqual(self.in_neovim("init.lua", "lua"), expected)

    def test_lua_in_helix(self) -> None:
        helix = self.helix("init.lua:2:15", documented("toml"))
        helix.expect("did you mean `count`?")

    @unittest.skipUnless("NVIM_DAP" in os.environ, "no package registry has nvim-dap")
    def test_debugging_in_neovim(self) -> None:
        plugin = "vim.opt.runtimepath:append(vim.env.NVIM_DAP)\n"
        self.write("config/nvim/init.lua", plugin + documented("lua", "debugging.md"))
        self.assertEqual(self.in_neovim("sum.py", "debugging"), ["40", "42", "40"])

    def test_debugging_in_helix(self) -> None:
        python = '[[language]]\nname = "python"\nlanguage-servers = []\n'
        helix = self.helix("sum.py:2", python + documented("toml", "debugging.md"))
        helix.expect("total += 2")
        helix.type(f" Gb{ESCAPE}:debug-start file sum.py\r", then="because of breakpoint")
        helix.type(" Gst", then="▶")
        helix.type("v", then="total: int = 40")


class Terminal:
    """A program on a pseudo-terminal."""

    def __init__(self, command: list[str], folder: Path, environment: dict[str, str]) -> None:
        self.screen, inner = pty.openpty()
        termios.tcsetwinsize(inner, (ROWS, COLUMNS))
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=inner,
            stdout=inner,
            stderr=inner,
            start_new_session=True,
        )
        os.close(inner)
        self.output = b""

    def type(self, keys: str, then: str = "") -> None:
        os.write(self.screen, keys.encode())
        self.expect(then)

    def expect(self, text: str) -> None:
        self.read_until(lambda: text in self.shown(), f"the terminal lacks {text!r}")

    def wait(self) -> int:
        """Reads on meanwhile, since a program whose output is not read cannot end."""
        self.read_until(lambda: self.process.poll() is not None, "the program has not ended")
        return self.process.returncode

    def read_until(self, is_done: Callable[[], bool], complaint: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_done():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{complaint}:\n{self.shown()}")
            if select.select([self.screen], [], [], 0.1)[0]:
                # Reading fails once the program has closed its end.
                with contextlib.suppress(OSError):
                    self.output += os.read(self.screen, 1 << 16)

    def shown(self) -> str:
        """The screen. Helix places all its text by moving the cursor, so no other command matters here."""
        cells = [[" "] * COLUMNS for _ in range(ROWS)]
        row = column = 0
        for match in re.finditer(
            r"\x1b\[(\d+);(\d+)H|\x1b\[[ -?]*[@-~]|(.)", self.output.decode(errors="replace")
        ):
            if match[1]:
                row, column = int(match[1]) - 1, int(match[2]) - 1
            elif match[3] and column < COLUMNS:
                cells[row][column] = match[3]
                column += 1
        return "\n".join("".join(line).rstrip() for line in cells)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.screen)


if __name__ == "__main__":
    unittest.main()
