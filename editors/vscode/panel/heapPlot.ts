/** The heap over time, with a cursor that the mouse or the arrow keys move. */

import { counted, duration, size } from "../src/profile/wording";
import type { Profile } from "../src/protocol";
import { html, section, setText, svg } from "./dom";
import { heapPaths, HeapScale, PLOT_HEIGHT, PLOT_WIDTH } from "./heapPaths";

const LEGEND = {
  used: "In use, with garbage",
  peak: "Peak",
  collections: "Collection",
  failures: "MemoryError",
};
/** By how many samples a key moves the cursor. */
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageDown: -25,
  PageUp: 25,
  Home: -Infinity,
  End: Infinity,
};

export function heapPlot(profile: Profile): HTMLElement {
  const { samples, total } = profile;
  const scale = new HeapScale(profile);
  const paths = heapPaths(profile);
  const cursor = svg("path", { class: "cursor" });
  const reading = html("span", { class: "note" });
  const frame = { viewBox: `0 0 ${PLOT_WIDTH} ${PLOT_HEIGHT}`, preserveAspectRatio: "none" };
  const slider = {
    role: "slider",
    tabindex: 0,
    "aria-label": "Heap in use",
    "aria-valuemax": samples.length - 1,
  };
  const lines = Object.entries(paths).map(([name, d]) => svg("path", { class: name, d }));
  const plot = svg("svg", { ...frame, ...slider }, ...lines, cursor);

  let chosen = 0;
  function choose(index: number): void {
    chosen = Math.max(0, Math.min(samples.length - 1, index));
    const sample = samples[chosen];
    if (!sample) return;
    const collections = sample.collections > 0 ? `, after ${counted(sample.collections, "collection")}` : "";
    setText(
      reading,
      (plot.ariaValueText = `${size(sample.used)} at ${duration(sample.timeNs)}${collections}`),
    );
    plot.ariaValueNow = String(chosen);
    cursor.setAttribute("d", scale.upright(sample.timeNs));
  }
  plot.addEventListener("focus", () => choose(chosen));
  plot.addEventListener("keydown", (event) => {
    const step = KEY_STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    choose(chosen + step);
  });
  plot.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    choose(samples.findLastIndex(({ timeNs }) => timeNs <= ((clientX - left) / width) * total.timeNs));
  });

  const axis = (name: string, labels: string[]): HTMLElement =>
    html("div", { class: `axis ${name}` }, ...labels.map((label) => html("span", {}, label)));
  const bytes = axis("bytes", [size(scale.top), size(scale.top / 2), "0"]);
  const time = axis("time", ["0", duration(total.timeNs / 2), duration(total.timeNs)]);
  const keys = Object.entries(LEGEND)
    .filter(([name]) => paths[name as keyof typeof LEGEND] !== "")
    .map(([name, label]) => html("span", { class: name }, label));
  const chart = html("div", { class: "chart" }, bytes, plot, time);
  return section("Heap over time", [reading], chart, html("div", { class: "legend" }, ...keys));
}
