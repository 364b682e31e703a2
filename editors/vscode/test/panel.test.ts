import assert from "node:assert/strict";
import { test } from "node:test";
import { wave } from "../panel/wave";
import { applied, emptyState, MOST_EDGES_KEPT, type ToPanel } from "../src/boardState";
import { appendix, parseAnswer } from "../src/partConfig";
import type { Edge } from "../src/protocol";

const toggles = (count: number): Edge[] =>
  Array.from({ length: count }, (_, at) => [at, at % 2 ? "high" : "low"]);

test("a part follows any ending of the file, after one empty line", () => {
  for (const text of ["# mine", "# mine\n", "# mine\n\n"])
    assert.equal(
      text + appendix("ferrule.toml", text, "led", { pin: 2 }),
      '# mine\n\n[[parts]]\nkind = "led"\npin = 2\n',
    );
  const shared = '[tool.ferrule]\nboard = "pico"\n[tool.other]\nparts = 1\n';
  assert.match(appendix("pyproject.toml", shared, "led", { pin: 2 }), /^\n\[\[tool\.ferrule\.parts\]\]\n/);
});

test("a part is not appended to an inline list", () => {
  assert.throws(() => appendix("ferrule.toml", "parts = []", "led", {}), /by hand/);
  assert.throws(() => appendix("pyproject.toml", "[tool.ferrule]\nparts = []", "led", {}), /by hand/);
});

test("an answer is a whole number in range", () => {
  const parse = (text: string): unknown => parseAnswer(text, { key: "", prompt: "", least: 1, most: 127 });
  assert.deepEqual([" 07", "0x48"].map(parse), [7, 72]);
  for (const text of ["", "0", "128", "-1", "1.5", "1e1", "GP2"]) assert.equal(parse(text), undefined, text);
});

test("a pin may go by its name", () => {
  const question = { key: "pin", prompt: "", least: 0, most: 48, takesName: true };
  assert.deepEqual(
    [" X1 ", "34", 'X"'].map((text) => parseAnswer(text, question)),
    ["X1", 34, undefined],
  );
  assert.match(appendix("ferrule.toml", "", "led", { pin: "X1" }), /^pin = "X1"$/m);
});

test("a wave starts at the level from before its window", () => {
  const edges: Edge[] = [
    [5, "high"],
    [150, "low"],
    [175, "busy"],
    [300, "low"],
  ];
  assert.deepEqual(wave(edges, 100, 200), {
    line: "M0 3H300M300 3V17M300 17H450M450 3V17",
    busy: "M450 3H600V17H450Z",
  });
});

test("a fast pin fills neither memory nor the page", () => {
  const state = applied(emptyState(), {
    kind: "board",
    edges: { 2: toggles(50_000) },
    parts: [],
    sample: null,
  });
  const kept = state.edges[2] ?? [];
  assert.deepEqual([kept.length, kept[0], kept.at(-1)], [MOST_EDGES_KEPT, [0, "busy"], [49_999, "high"]]);
  assert(wave(toggles(50_000), 0, 50_000).line.length < 15_000);
});

test("going back drops the later edges, and leaves each pin at its true level", () => {
  const pins = [{ gpio: 2, name: "GPIO2", mode: "OUT", high: false }];
  const events: ToPanel[] = [
    { kind: "board", edges: { 2: toggles(10), 3: [[8, "high"]] }, parts: [], sample: null },
    { kind: "rewound", at: 1 },
    { kind: "board", edges: {}, parts: [], sample: { at: 1, wait: 0, heapUsed: 0, heapTotal: 0, pins } },
    { kind: "paused" },
  ];
  const { now, paused, edges } = events.reduce(applied, emptyState());
  assert.deepEqual([now, paused, edges], [1, true, { 2: [...toggles(2), [1, "low"]] }]);
});
