import assert from "node:assert/strict";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { writeProject } from "../src/projectFiles";

const BOARD = { name: "pico", title: "Raspberry Pi Pico", starter: "import time\n" };

for (const name of ["main.py", "ferrule.toml"]) {
  test(`a folder with a ${name} is left as it is`, async (context) => {
    const folder = await mkdtemp(path.join(tmpdir(), "ferrule-"));
    context.after(() => rm(folder, { recursive: true }));
    await writeFile(path.join(folder, name), "mine");
    await assert.rejects(writeProject(folder, BOARD), { message: new RegExp(`already has a ${name}`) });
    assert.deepEqual(await readdir(folder), [name]);
    assert.equal(await readFile(path.join(folder, name), "utf8"), "mine");
  });
}
