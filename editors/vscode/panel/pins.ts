/** Every pin of the board, with its mode and level. */

import type { BoardState } from "../src/boardState";
import { html, section, setText } from "./dom";

export class Pins {
  private readonly list = html("ul", { class: "pins" });
  readonly element = section("Pins", [], this.list);

  show({ sample, edges }: BoardState): void {
    const pins = sample?.pins ?? [];
    this.element.hidden = pins.length === 0;
    if (this.list.children.length !== pins.length)
      this.list.replaceChildren(...pins.map(() => html("li", {}, html("span"), html("small"))));
    for (const [index, { gpio, name, mode, high }] of pins.entries()) {
      const item = this.list.children[index];
      if (!item?.firstElementChild || !item.lastElementChild) continue;
      const lastEdge = edges[gpio]?.at(-1);
      const isHigh = lastEdge ? lastEdge[1] === "high" : high;
      // A wave's level at one moment says nothing.
      const state = mode === "PWM" ? "wave" : isHigh ? "high" : "low";
      item.className = mode ? state : `${state} unused`;
      item.setAttribute("aria-label", `${name} ${mode || "unused"} ${state}`);
      setText(item.firstElementChild, name);
      setText(item.lastElementChild, mode.replace("OPEN_DRAIN", "OD"));
    }
  }
}
