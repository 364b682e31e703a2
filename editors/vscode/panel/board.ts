/** The board panel's page. */

import { applied, emptyState, type FromPanel, type ToPanel } from "../src/boardState";
import { button, html, section, setText } from "./dom";
import { Parts } from "./parts";
import { Pins } from "./pins";
import { Timeline } from "./timeline";

declare function acquireVsCodeApi(): { postMessage(message: FromPanel): void };

const SCROLL_INTERVAL_MS = 100;
const editor = acquireVsCodeApi();
let state = emptyState();
/** When the latest sample came, by this page's clock. */
let sampledAt = 0;
let sleptUntil = 0;
let isDrawPending = false;

const title = html("h1");
const status = html("span", { class: "note", role: "status" });
const runOrStop = button("Run", () => editor.postMessage({ kind: state.running ? "stop" : "run" }));
const parts = new Parts(
  button("Add a part", () => editor.postMessage({ kind: "addPart" })),
  (input) => editor.postMessage({ kind: "part", input }),
);
const pins = new Pins();
const timeline = new Timeline(drawSoon);
const heapText = html("span", { class: "note" });
const heapBar = html("progress", { "aria-label": "Heap in use" });
const heap = section("Heap", [heapText], heapBar);

/** A sleeping program sends nothing, but its clock keeps pace with ours. */
function simulatedNow(): number {
  if (state.running && state.sample)
    sleptUntil = state.sample.at + Math.min(state.sample.wait, (performance.now() - sampledAt) * 1000);
  return Math.max(state.now, sleptUntil);
}

function draw(): void {
  isDrawPending = false;
  const { run, running, paused, sample } = state;
  setText(title, run?.boardTitle ?? "Board");
  const activity = paused ? "is paused" : running ? "is running" : "has ended";
  setText(status, run ? `${run.script} ${activity}` : "Run a program to see it");
  setText(runOrStop, running ? "Stop" : "Run");
  parts.show(state);
  pins.show(state);
  timeline.show(state, simulatedNow());
  heap.hidden = !sample;
  if (!sample) return;
  [heapBar.max, heapBar.value] = [sample.heapTotal, sample.heapUsed];
  const kib = (bytes: number): string => (bytes / 1024).toFixed(1);
  setText(heapText, `${kib(sample.heapUsed)} of ${kib(sample.heapTotal)} KiB in use`);
}

function drawSoon(): void {
  if (!isDrawPending) requestAnimationFrame(draw);
  isDrawPending = true;
}

window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
  const earlier = state.sample;
  state = applied(state, data);
  if (state.sample !== earlier) [sampledAt, sleptUntil] = [performance.now(), 0];
  if (data.kind === "started") parts.clear();
  drawSoon();
});
setInterval(() => {
  if (state.running && !state.paused) drawSoon();
}, SCROLL_INTERVAL_MS);

const header = html("header", {}, title, status, runOrStop);
document.body.append(header, parts.element, pins.element, timeline.element, heap);
draw();
editor.postMessage({ kind: "ready" });
