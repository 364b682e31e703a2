import { Terminal } from "@xterm/headless";
import assert from "node:assert/strict";
import { test } from "node:test";
import { LineEditor, REVERSE_WRAP } from "../src/lineEditor";
import type { RunInput } from "../src/protocol";

const [LEFT, RIGHT, UP, HOME, END] = ["\x1b[D", "\x1b[C", "\x1b[A", "\x1b[H", "\x1b[F"];
const [BACKSPACE, DELETE] = ["\x7f", "\x1b[3~"];

/** A line editor on the terminal emulator that VS Code uses. */
class Session {
  readonly sent: RunInput[] = [];
  private readonly terminal = new Terminal({ cols: 12, rows: 20, allowProposedApi: true });
  readonly editor = new LineEditor(
    (text) => this.terminal.write(text),
    (input) => this.sent.push(input),
  );

  ask(prompt: string): this {
    this.terminal.write(REVERSE_WRAP + prompt);
    this.editor.read();
    return this;
  }

  type(...keys: string[]): this {
    for (const key of keys) this.editor.type(key);
    return this;
  }

  async rows(): Promise<string[]> {
    await new Promise<void>((done) => this.terminal.write("", done));
    const screen = this.terminal.buffer.active;
    return Array.from({ length: screen.length }, (_, row) => screen.getLine(row)?.translateToString() ?? "");
  }

  async text(): Promise<string> {
    return (await this.rows())
      .map((row) => row.trimEnd())
      .join("\n")
      .trimEnd();
  }
}

function line(text: string): RunInput {
  return { kind: "text", text: `${text}\n` };
}

test("edits a line and sends it on Enter", async () => {
  const session = new Session()
    .ask("> ")
    .type("hxlo", LEFT, LEFT, BACKSPACE, "el", HOME, DELETE, "H", UP, END);
  assert.deepEqual(session.sent, []);
  session.type(" you", "\x17", BACKSPACE, "!\r");
  assert.deepEqual(session.sent, [line("Hello!")]);
  assert.equal(await session.text(), "> Hello!");
});

test("backspace stops at the prompt and takes whole characters", async () => {
  const session = new Session().ask("> ").type(BACKSPACE, "a日e\u0301", BACKSPACE, BACKSPACE, "b\r");
  assert.deepEqual(session.sent, [line("ab")]);
  assert.equal(await session.text(), "> ab");
});

test("pasted lines wait for their prompts", async () => {
  const session = new Session().type("one\r\ntwo\rthr").ask("1: ");
  assert.deepEqual(session.sent, [line("one")]);
  session.ask("2: ").ask("3: ");
  assert.deepEqual(session.sent, [line("one"), line("two")]);
  assert.equal(await session.text(), "1: one\n2: two\n3: thr");
});

test("Ctrl-C goes at once and drops what was typed", async () => {
  const session = new Session().type("early", "\x03");
  assert.deepEqual(session.sent, [{ kind: "interrupt" }]);
  session.ask("> ").type("half", "\x03").ask("> ").type("x\r");
  assert.deepEqual(session.sent.slice(1), [{ kind: "interrupt" }, line("x")]);
  assert.equal(await session.text(), "> half\n> x");
});

test("Ctrl-D ends the input only on an empty line", () => {
  const session = new Session().ask("> ").type("ab", HOME, "\x04", "\r").ask("> ").type("\x04");
  assert.deepEqual(session.sent, [line("b"), { kind: "end" }]);
});

test("after random edits across wrapped rows, the screen shows the line that is sent", async () => {
  const keys = ["a", "b", "cd", "efg hi", LEFT, LEFT, RIGHT, HOME, END, BACKSPACE, DELETE, "\x17"];
  let seed = 1;
  const randomKey = (): string => keys[(seed = (seed * 48271) % 0x7fffffff) % keys.length] ?? "";
  for (let round = 0; round < 300; round++) {
    const session = new Session().ask("> ").type(...Array.from({ length: 40 }, randomKey), "\r");
    const [input] = session.sent;
    assert.equal(input?.kind, "text");
    assert.equal((await session.rows()).join("").trimEnd(), `> ${input.text}`.trimEnd());
  }
});
