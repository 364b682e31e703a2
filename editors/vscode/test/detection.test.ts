import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { Detector, importedNames, usesNodeMcu } from "../src/detection";

const BLINK = "from machine import Pin\n";

/** The scripts among `files` that count as a board's. */
async function recognised(files: Record<string, string>, inWorkspace = true): Promise<string[]> {
  const root = await mkdtemp(path.join(tmpdir(), "ferrule detection "));
  try {
    for (const [name, text] of Object.entries(files)) {
      await mkdir(path.dirname(path.join(root, name)), { recursive: true });
      await writeFile(path.join(root, name), text);
    }
    const detector = new Detector();
    const found = [];
    for (const [name, text] of Object.entries(files).filter(([name]) => /\.(py|lua)$/.test(name))) {
      const judge = name.endsWith(".py") ? "isMicroPython" : "isBoardLua";
      if (await detector[judge](text, path.join(root, name), inWorkspace ? root : undefined))
        found.push(name);
    }
    return found;
  } finally {
    await rm(root, { recursive: true });
  }
}

test("reads each form of import", () => {
  const source =
    "\uFEFFimport os, utime as t\r\nfrom umqtt.simple import X\rimport a.b # , c\nfrom . import d\n";
  assert.deepEqual(importedNames(source), ["os", "utime", "umqtt", "a"]);
});

test("guarded and quoted imports do not count", () => {
  const source =
    '"""\nimport machine\n"""\n# import rp2\ntry:\n    import utime\nexcept ImportError:\n    pass\n';
  assert.deepEqual(importedNames(source), []);
});

test("an unsaved buffer is judged by its text", async () => {
  assert.equal(await new Detector().isMicroPython(BLINK), true);
  assert.equal(await new Detector().isMicroPython("import ujson, machinery\n"), false);
});

test("one board import marks its folder and those below, but not a tool beside it", async () => {
  const files = {
    "board/main.py": BLINK,
    "board/util/crc.py": "",
    "host/plot.py": "import numpy\n",
    "setup.py": "",
  };
  assert.deepEqual(await recognised(files), ["board/main.py", "board/util/crc.py"]);
});

test("a project is recognised by its lib folder or by a package that it imports", async () => {
  assert.deepEqual(await recognised({ "main.py": "", "lib/led.py": BLINK }), ["main.py", "lib/led.py"]);
  const files = { "main.py": "from drivers import led\n", "drivers/led.py": BLINK };
  assert.deepEqual(await recognised(files), ["main.py", "drivers/led.py"]);
});

test("configuration marks everything below it", async () => {
  assert.deepEqual(await recognised({ "a/ferrule.toml": "", "a/b/x.py": "", "y.py": "" }), ["a/b/x.py"]);
  assert.deepEqual(await recognised({ "pyproject.toml": "[tool.ferrule]\n", "x.py": "" }), ["x.py"]);
  assert.deepEqual(await recognised({ "pyproject.toml": "[tool.ruff]\n", "x.py": "" }), []);
});

test("an ordinary project's own machine module is no sign", async () => {
  assert.deepEqual(await recognised({ "main.py": BLINK, "machine.py": "" }), []);
  assert.deepEqual(await recognised({ "tests/test.py": BLINK, "machine/__init__.py": "" }), []);
});

test("outside a workspace, neighbours do not count", async () => {
  assert.deepEqual(await recognised({ "blink.py": BLINK, "homework.py": "" }, false), ["blink.py"]);
});

test("NodeMCU's modules count only in code, and only if the file does not make them itself", () => {
  for (const source of [
    "gpio.mode(4, gpio.OUTPUT)",
    "local tmr = tmr\ntmr.create()",
    "print('--', node.heap())",
  ])
    assert(usesNodeMcu(source), source);
  for (const source of [
    "-- gpio.mode(4)\nprint('tmr.now', [==[ ]] wifi.sta ]==]) --[[\ntmr.create() ]]",
    "local gpio = require('periphery').GPIO\ngpio.write(1)",
    "node.next = self.tmr.now; file.open()",
  ])
    assert(!usesNodeMcu(source), source);
});

test("Lua is a board's in a configured project or near NodeMCU code, and not beside MicroPython", async () => {
  const files = {
    "esp/init.lua": "tmr.create()",
    "esp/lib/util.lua": "",
    "plain/ferrule.toml": "",
    "plain/a.lua": "",
    "nvim/init.lua": "vim.o.number = true",
    "nvim/main.py": BLINK,
  };
  assert.deepEqual(await recognised(files), [
    "esp/init.lua",
    "esp/lib/util.lua",
    "plain/a.lua",
    "nvim/main.py",
  ]);
  assert.deepEqual(await recognised({ "a.lua": "tmr.now()", "b.lua": "" }, false), ["a.lua"]);
});
