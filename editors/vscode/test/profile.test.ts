import assert from "node:assert/strict";
import { test } from "node:test";
import { heapPaths } from "../panel/heapPaths";
import { linesOf, movedLines } from "../src/profile/movedLines";
import { duration, size } from "../src/profile/wording";
import type { HeapSample } from "../src/protocol";

test("figures have three digits and a unit", () => {
  assert.deepEqual([0, 16, 1023, 1024, -1536, 233_728, 2 ** 26].map(size), [
    "0 B",
    "16 B",
    "1023 B",
    "1 KiB",
    "-1.5 KiB",
    "228 KiB",
    "64 MiB",
  ]);
  assert.deepEqual([0, 0.4, 6650, 1e6, 13_430_000, 7.2e12].map(duration), [
    "0 ns",
    "0 ns",
    "6.65 µs",
    "1 ms",
    "13.4 ms",
    "7200 s",
  ]);
});

test("a line keeps its mark when it moves, and loses it when it changes", () => {
  const moves = (after: string): number[][] => [...movedLines(linesOf("a\nb\nc"), linesOf(after))];
  assert.deepEqual(moves("new\r\na \r\nb\r\nc"), [
    [0, 1],
    [1, 2],
    [2, 3],
  ]);
  assert.deepEqual(moves("a\nb + 1\nc"), [
    [0, 0],
    [2, 2],
  ]);
  assert.deepEqual(moves("c"), [[2, 0]]);
});

test("a rewritten file has no marks", () => {
  const lines = (word: string): string[] => Array.from({ length: 50_000 }, (_, n) => `${word} ${n}`);
  assert.equal(movedLines(lines("old"), lines("new")).size, 0);
});

function plot(timeNs: number, samples: HeapSample[]): ReturnType<typeof heapPaths> {
  const unplotted = {
    peakLive: 0,
    live: 0,
    collections: 0,
    collected: 0,
    largestFree: 0,
    leastLargestFree: 0,
  };
  const heap = { ...unplotted, size: 2000, start: 500, peak: 1900 };
  return heapPaths({
    total: { bytes: 0, allocations: 0, sleepNs: 0, timeNs },
    heap,
    samples,
    memoryErrors: [],
  });
}

test("the plot is level between samples, and shows a collection's whole fall", () => {
  const { used, collections, peak } = plot(100, [
    { timeNs: 40, used: 300, min: 100, max: 1900, collections: 1 },
  ]);
  assert.deepEqual([used, collections, peak], ["M0 150H400V10V190V170H1000", "M400 200v-12", "M0 10H1000"]);
});

test("a run that took no time still has a plot", () => {
  assert.equal(
    plot(0, [{ timeNs: 0, used: 500, min: 500, max: 500, collections: 0 }]).used,
    "M0 150H0V150V150V150H1000",
  );
});
