/** Turns a profile's samples into the paths of its plot. */

import { share } from "../src/profile/wording";
import type { HeapSample, Profile } from "../src/protocol";

export const PLOT_WIDTH = 1000;
export const PLOT_HEIGHT = 200;
const TICK_HEIGHT = 12;

type Plotted = Pick<Profile, "total" | "heap" | "samples" | "memoryErrors">;

export class HeapScale {
  /** The bytes at the top: the heap's size, unless that would flatten the line. */
  readonly top: number;

  constructor(private readonly profile: Plotted) {
    const { size, peak } = profile.heap;
    this.top = Math.min(size, 2 ** Math.ceil(Math.log2(Math.max(1024, 1.1 * peak))));
  }

  x(timeNs: number): number {
    return Math.round(PLOT_WIDTH * share(timeNs, this.profile.total.timeNs));
  }

  y(bytes: number): number {
    return Math.round(PLOT_HEIGHT * (1 - share(bytes, this.top)));
  }

  /** A line from top to bottom. */
  upright(timeNs: number): string {
    return `M${this.x(timeNs)} 0V${PLOT_HEIGHT}`;
  }
}

export function heapPaths(
  profile: Plotted,
): Record<"area" | "used" | "peak" | "collections" | "failures", string> {
  const scale = new HeapScale(profile);
  const { heap, samples, memoryErrors } = profile;
  // The heap rests between samples. Within one it went through its whole range, in an order that is not known.
  const step = ({ timeNs, max, min, used }: HeapSample): string =>
    `H${scale.x(timeNs)}V${scale.y(max)}V${scale.y(min)}V${scale.y(used)}`;
  const used = `M0 ${scale.y(heap.start)}${samples.map(step).join("")}H${PLOT_WIDTH}`;
  const tick = ({ timeNs, collections }: HeapSample): string =>
    collections > 0 ? `M${scale.x(timeNs)} ${PLOT_HEIGHT}v-${TICK_HEIGHT}` : "";
  return {
    area: `${used}V${PLOT_HEIGHT}H0Z`,
    used,
    peak: `M0 ${scale.y(heap.peak)}H${PLOT_WIDTH}`,
    collections: samples.map(tick).join(""),
    failures: memoryErrors.map(({ timeNs }) => scale.upright(timeNs)).join(""),
  };
}
