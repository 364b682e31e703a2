/** A profile's figures and tables. */

import { placeName } from "../src/profile/messages";
import { busyTime, counted, duration, explanation, size } from "../src/profile/wording";
import type { Cost, Location, MemoryFailure, Profile } from "../src/protocol";
import { html, section } from "./dom";
import { heapPlot } from "./heapPlot";

const ROWS_SHOWN = 10;
const HOLDERS_SHOWN = 4;
const ORDERS: Record<string, (cost: Cost) => number> = {
  "Most bytes": ({ bytes }) => bytes,
  "Most time": ({ timeNs }) => timeNs,
  "Most time awake": busyTime,
};

type Row = [place: (Node | string)[], ...figures: string[]];

function table(headings: string[], rows: Row[]): HTMLElement {
  const head = html("tr", {}, ...headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map(([place, ...figures]) =>
    html("tr", {}, html("td", {}, ...place), ...figures.map((figure) => html("td", {}, figure))),
  );
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
}

/** The top rows, in an order that the reader chooses. */
function ranking<T extends Cost>(
  title: string,
  headings: string[],
  all: T[],
  row: (item: T) => Row,
): HTMLElement {
  const options = Object.keys(ORDERS).map((name) => html("option", {}, name));
  const order = html("select", { "aria-label": `Order of ${title}` }, ...options);
  const holder = html("div");
  const fill = (): void => {
    const weight = ORDERS[order.value] ?? busyTime;
    const top = all.toSorted((a, b) => weight(b) - weight(a)).slice(0, ROWS_SHOWN);
    holder.replaceChildren(table(headings, top.map(row)));
  };
  order.addEventListener("change", fill);
  fill();
  return section(title, [order], holder);
}

function summary({ heap, total }: Profile): HTMLElement {
  const figures: [string, string, string][] = [
    ["Peak heap", size(heap.peak), `of ${size(heap.size)}`],
    ["Collections", heap.collections.toLocaleString("en"), `freed ${size(heap.collected)}`],
    ["Largest free block", size(heap.largestFree), `least ${size(heap.leastLargestFree)}`],
    ["Time", duration(total.timeNs), `${duration(busyTime(total))} awake`],
  ];
  const figure = ([name, value, note]: [string, string, string]): HTMLElement =>
    html("div", {}, html("dt", {}, name), html("dd", {}, html("strong", {}, value), html("small", {}, note)));
  return html("dl", {}, ...figures.map(figure));
}

/** `code` has the text of the lines that `open` can show. */
export function report(profile: Profile, code: Record<string, string>, open: (at: Location) => void): Node[] {
  function place(at: Location | null, label?: string): (Node | string)[] {
    if (!at) return ["Loading the script"];
    const name = placeName(at);
    const text = html("code", {}, label ?? code[name] ?? "");
    if (code[name] === undefined) return [`${name} `, text];
    const link = html("a", { href: "#" }, name);
    link.addEventListener("click", (event) => {
      event.preventDefault();
      open(at);
    });
    return [link, text];
  }

  function failure(error: MemoryFailure): HTMLElement {
    const where = error.at ? `at ${placeName(error.at)}` : "while loading";
    const times = error.count > 1 ? `, ${counted(error.count, "time")}` : "";
    const holders = error.holders
      .slice(0, HOLDERS_SHOWN)
      .map(({ at, bytes }): Row => [place(at), size(bytes)]);
    const held = table(["The memory was held by", "Live"], holders);
    const element = section(`MemoryError ${where}${times}`, [], html("p", {}, explanation(error)), held);
    element.className = "failure";
    return element;
  }

  return [
    summary(profile),
    heapPlot(profile),
    ...profile.memoryErrors.map(failure),
    ranking("Lines", ["Line", "Allocated", "Live", "Time"], profile.lines, (line) => [
      place(line),
      size(line.bytes),
      size(line.live),
      duration(line.timeNs),
    ]),
    ranking("Functions", ["Function", "Calls", "Allocated", "Time"], profile.functions, (each) => [
      place(each, each.function),
      each.calls.toLocaleString("en"),
      size(each.bytes),
      duration(each.timeNs),
    ]),
  ];
}
