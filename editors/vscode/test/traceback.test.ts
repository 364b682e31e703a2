import assert from "node:assert/strict";
import { posix, win32 } from "node:path";
import { test } from "node:test";
import type { RunStarted } from "../src/protocol";
import { findFrames, hostPath, isScriptName } from "../src/traceback";

function runIn(folder: string, hosted = false): RunStarted {
  return { kind: "started", uri: "untitled:a", script: "main.py", boardTitle: "", folder, hosted };
}

test("finds the file and line of a traceback's frame", () => {
  assert.deepEqual(findFrames('  File "my lib/é.py", line 12, in <module>'), [
    { startIndex: 2, length: 27, file: "my lib/é.py", line: 12 },
  ]);
  assert.deepEqual(findFrames("ValueError: line 3"), []);
});

test("finds each place in a line of Lua's traceback", () => {
  const places = (text: string): string[] =>
    findFrames(text).map(({ startIndex, length, file, line }) => {
      assert.equal(text.slice(startIndex, startIndex + length), `${file}:${line}`);
      return `${file} ${line}`;
    });
  assert.deepEqual(places("lua: my lib/é.lua:3: init.lua:12: boom"), ["my lib/é.lua 3", "init.lua 12"]);
  assert.deepEqual(places("PANIC: unprotected error in call to Lua API (a (2).lua:1: x)"), ["a (2).lua 1"]);
  assert.deepEqual(places("        ./a.lua:5: in function <./a.lua:4>"), ["./a.lua 5", "./a.lua 4"]);
  assert.deepEqual(places("lua: c:\\my project\\a.lua:1: x"), ["c:\\my project\\a.lua 1"]);
  assert.deepEqual(places('\t[string "a.lua"]:1: in main chunk'), []);
});

test("a name that Lua has shortened is the script's or nobody's", () => {
  assert(isScriptName(runIn("/project"), "...in.py"));
  assert(!isScriptName(runIn("/project"), "...her.lua"));
  assert.equal(hostPath(runIn("/project"), "...her.lua", posix), undefined);
});

test("a simulated board's paths are inside the project", () => {
  assert.equal(hostPath(runIn("/my project"), "/lib/led.py", posix), "/my project/lib/led.py");
  assert.equal(hostPath(runIn("/my project"), "../helper.py", posix), "/my project/helper.py");
  assert.equal(hostPath(runIn("c:\\my project"), "/lib/led.py", win32), "c:\\my project\\lib\\led.py");
});

test("a hosted board's paths are this computer's", () => {
  assert.equal(hostPath(runIn("/project", true), "/other/led.py", posix), "/other/led.py");
  assert.equal(hostPath(runIn("/project", true), "lib/led.py", posix), "/project/lib/led.py");
  assert.equal(hostPath(runIn("c:\\project", true), "d:/lib/led.py", win32), "d:\\lib\\led.py");
});

test("code that is in no file has no path", () => {
  assert.equal(hostPath(runIn("/project"), "<string>", posix), undefined);
});
