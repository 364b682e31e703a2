"""Drives `ferrule serve` with the real mpremote. FERRULE is the path of the program."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FERRULE = Path(os.environ["FERRULE"]).resolve()
EVERY_BYTE = bytes(range(256)) * 4 + b"\r\n"


class OnSocket(unittest.TestCase):
    options: tuple[str, ...] = ()

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        project = self.folder / "project"
        project.mkdir()
        (project / "main.py").write_text("import time\nwhile True:\n    print('busy')\n    time.sleep(0.1)\n")
        command = [FERRULE, "serve", project, "--flash", self.folder / "flash", *self.options]
        board = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(board.kill)
        assert board.stdout
        self.address = board.stdout.readline().split()[-1]

    def mpremote(self, *args: str, status: int = 0) -> str:
        command = [sys.executable, "-m", "mpremote", "connect", self.address, *args]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=60, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def test_eval_exec_and_run(self) -> None:
        self.assertEqual(self.mpremote("eval", "6 * 7"), "42\n")
        self.assertEqual(self.mpremote("exec", "import sys; print(sys.platform)"), "rp2\n")
        self.assertIn("ZeroDivisionError", self.mpremote("exec", "1 / 0", status=1))
        (self.folder / "long.py").write_text("n = 0\n" + "n += 1\n" * 500 + "print(n)\n")
        self.assertEqual(self.mpremote("run", "long.py"), "500\n")

    def test_soft_reset(self) -> None:
        is_set = ("eval", "'x' in globals()")
        self.assertEqual(self.mpremote("exec", "x = 1", *is_set, "soft-reset", *is_set), "True\nFalse\n")

    def test_files(self) -> None:
        (self.folder / "a b.bin").write_bytes(EVERY_BYTE)
        self.mpremote("fs", "cp", "a b.bin", ":")
        self.assertEqual(self.mpremote("fs", "ls").split()[2:5], [str(len(EVERY_BYTE)), "a", "b.bin"])
        self.mpremote("fs", "cp", ":a b.bin", "back.bin")
        self.assertEqual((self.folder / "back.bin").read_bytes(), EVERY_BYTE)
        self.assertEqual([path.read_bytes() for path in self.folder.glob("flash/**/a b.bin")], [EVERY_BYTE])

    def test_mount(self) -> None:
        shared = self.folder / "shared"
        shared.mkdir()
        (shared / "in.bin").write_bytes(EVERY_BYTE)
        (shared / "copier.py").write_text(
            "import os\n"
            "with open('in.bin', 'rb') as source, open('out.bin', 'wb') as target:\n"
            "    target.write(source.read())\n"
            "print(sorted(os.listdir()))\n"
        )
        self.assertIn(
            "['copier.py', 'in.bin', 'out.bin']", self.mpremote("mount", "shared", "exec", "import copier")
        )
        self.assertEqual((shared / "out.bin").read_bytes(), EVERY_BYTE)


class OnPty(OnSocket):
    options = ("--pty",)


if __name__ == "__main__":
    unittest.main()
