import assert from "node:assert/strict";
import { posix, win32 } from "node:path";
import { test } from "node:test";
import type { RunStarted } from "../src/protocol";
import { findFrame, hostPath } from "../src/traceback";

function runIn(folder: string, hosted = false): RunStarted {
  return { kind: "started", uri: "untitled:a", script: "main.py", boardTitle: "", folder, hosted };
}

test("finds the file and line of a traceback's frame", () => {
  assert.deepEqual(findFrame('  File "my lib/é.py", line 12, in <module>'), {
    startIndex: 2,
    length: 27,
    file: "my lib/é.py",
    line: 12,
  });
  assert.equal(findFrame("ValueError: line 3"), undefined);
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
