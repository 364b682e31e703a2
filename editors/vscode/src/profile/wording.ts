/** A profile's figures in words, for the marks and the webview alike. */

import type { Cost, MemoryFailure } from "../protocol";

/** Three digits, in the largest unit that leaves one before the point. */
function scaled(amount: number, step: number, units: string[]): string {
  const power = Math.min(
    units.length - 1,
    Math.floor(Math.log(Math.abs(amount) || 1) / Math.log(step) + 1e-9),
  );
  const value = amount / step ** power;
  return `${Math.abs(value) < 100 ? Number(value.toPrecision(3)) : Math.round(value)} ${units[power] ?? ""}`;
}

export const size = (bytes: number): string => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);

export const duration = (nanoseconds: number): string =>
  scaled(Math.round(nanoseconds), 1000, ["ns", "µs", "ms", "s"]);

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** From 0 to 1. */
export const share = (part: number, whole: number): number =>
  whole > 0 ? Math.min(1, Math.max(0, part / whole)) : 0;

/** A sleep is long, but is no work. */
export const busyTime = ({ timeNs, sleepNs }: Cost): number => timeNs - sleepNs;

export function explanation({ cause, requested, free, largestFree }: MemoryFailure): string {
  const asked = `It asked for ${counted(requested, "byte")}`;
  const freeBytes = counted(free, "byte");
  switch (cause) {
    case "size":
      return `The cause is size. ${asked}, with only ${freeBytes} free. Keep less in memory.`;
    case "fragmentation":
      return (
        `The cause is fragmentation. ${asked}, with ${freeBytes} free but at most ` +
        `${counted(largestFree, "byte")} in one piece. Allocate large buffers once, at the start, and reuse them.`
      );
    case "locked":
      return (
        `The cause is a locked heap. ${asked} in a hard interrupt handler, or after micropython.heap_lock(). ` +
        "Allocate beforehand, or use micropython.schedule()."
      );
    case "disabled":
      return `The cause is gc.disable(). ${asked}, and a collection would leave ${freeBytes} free. Call gc.collect().`;
  }
}
