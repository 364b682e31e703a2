/** Turns a pin's edges into the paths of its row in the timeline. */

import type { Edge, Level } from "../src/protocol";

export const WAVE_WIDTH = 600;
export const WAVE_HEIGHT = 20;
const [TOP, BOTTOM] = [3, WAVE_HEIGHT - 3];

/** Edges that share a column are merged, so the paths stay short however many there are. */
export function wave(edges: Edge[], from: number, to: number): { line: string; busy: string } {
  const columns = new Map<number, Level>([[0, "low"]]);
  for (const [at, level] of edges)
    if (at <= to) columns.set(Math.max(0, Math.floor(((at - from) / (to - from)) * WAVE_WIDTH)), level);
  const starts = [...columns];
  let [line, busy] = ["", ""];
  for (const [index, [x, level]] of starts.entries()) {
    const end = starts[index + 1]?.[0] ?? WAVE_WIDTH;
    // A column stands for at least one edge, even if it ends at the level at which it began.
    if (x > 0) line += `M${x} ${TOP}V${BOTTOM}`;
    if (level === "busy") busy += `M${x} ${TOP}H${end}V${BOTTOM}H${x}Z`;
    else line += `M${x} ${level === "high" ? TOP : BOTTOM}H${end}`;
  }
  return { line, busy };
}
