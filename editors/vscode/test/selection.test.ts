import assert from "node:assert/strict";
import { test } from "node:test";
import { dedent, pasteKeys } from "../src/selection";

test("dedenting follows the first statement", () => {
  assert.equal(dedent("# it's\n\n    if a:\n        b\n    c(\n  1)"), "# it's\n\nif a:\n    b\nc(\n  1)");
  assert.equal(dedent("\tif a:\n\t\tb"), "if a:\n\tb");
  assert.equal(dedent("if a:\n    b"), "if a:\n    b");
});

test("dedenting leaves the insides of strings alone", () => {
  assert.equal(
    dedent(`  a = """x\\"""\n  y\nz"""\n  b = '#"'\n  c`),
    `a = """x\\"""\n  y\nz"""\nb = '#"'\nc`,
  );
});

test("a paste has plain line feeds, and none at its end", () => {
  assert.equal(pasteKeys("  a = 'é'\r\n  b\r\n  "), "\x05a = 'é'\nb\x04");
});

test("control characters are never sent as keys", () => {
  const keys = pasteKeys('a = "\x03\x04\x18\x1b\x7f\x9b\\n"');
  assert.equal(keys, '\x05exec("a = \\"\\u0003\\u0004\\u0018\\u001b\\x7f\\x9b\\\\n\\"")\x04');
});
