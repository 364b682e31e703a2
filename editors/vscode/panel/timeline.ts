/** The recent levels of each pin that has changed. */

import type { BoardState } from "../src/boardState";
import { html, section, setText, svg } from "./dom";
import { wave, WAVE_HEIGHT, WAVE_WIDTH } from "./wave";

const SPANS = { "1 ms": 1e3, "10 ms": 1e4, "100 ms": 1e5, "1 s": 1e6, "5 s": 5e6, "1 min": 6e7 };

export class Timeline {
  private readonly span = html(
    "select",
    { "aria-label": "Time shown" },
    ...Object.entries(SPANS).map(([label, value]) => html("option", { value }, label)),
  );
  private readonly clock = html("span", { class: "note" });
  private readonly rows = html("div", { class: "timeline" });
  readonly element = section("Timeline", [this.clock, this.span], this.rows);

  constructor(redraw: () => void) {
    this.span.value = String(SPANS["5 s"]);
    this.span.addEventListener("change", redraw);
  }

  show({ edges, sample }: BoardState, now: number): void {
    const span = Number(this.span.value);
    const rows = Object.entries(edges).flatMap(([gpio, changes]) => {
      const name = sample?.pins.find((pin) => pin.gpio === Number(gpio))?.name ?? `GPIO${gpio}`;
      const { line, busy } = wave(changes, now - span, now);
      const frame = { viewBox: `0 0 ${WAVE_WIDTH} ${WAVE_HEIGHT}`, preserveAspectRatio: "none" };
      const label = { role: "img", "aria-label": `Levels of ${name}` };
      const paths = [svg("path", { class: "busy", d: busy }), svg("path", { class: "line", d: line })];
      return [html("span", {}, name), svg("svg", { ...frame, ...label }, ...paths)];
    });
    this.element.hidden = rows.length === 0;
    this.rows.replaceChildren(...rows);
    setText(this.clock, `${(now / 1e6).toFixed(1)} s`);
  }
}
