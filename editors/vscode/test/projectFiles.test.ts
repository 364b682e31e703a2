import assert from "node:assert/strict";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { starters, writeProject } from "../src/projectFiles";

const [PICO, ...OTHERS] = starters([
  { name: "pico", title: "Raspberry Pi Pico", starter: "import time\n", luaStarter: null },
  { name: "esp32", title: "ESP32", starter: "import time\n", luaStarter: "print(1)\n" },
]);
assert(PICO);

test("only a board with a firmware for Lua has a Lua starter", () => {
  const offers = OTHERS.map(({ board, file, text }) => [board.name, file, text]);
  assert.deepEqual(offers, [
    ["esp32", "main.py", "import time\n"],
    ["esp32", "init.lua", "print(1)\n"],
  ]);
});

for (const name of ["main.py", "ferrule.toml"]) {
  test(`a folder with a ${name} is left as it is`, async (context) => {
    const folder = await mkdtemp(path.join(tmpdir(), "ferrule-"));
    context.after(() => rm(folder, { recursive: true }));
    await writeFile(path.join(folder, name), "mine");
    await assert.rejects(writeProject(folder, PICO), { message: new RegExp(`already has a ${name}`) });
    assert.deepEqual(await readdir(folder), [name]);
    assert.equal(await readFile(path.join(folder, name), "utf8"), "mine");
  });
}
