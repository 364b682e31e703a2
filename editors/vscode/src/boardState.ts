/** What the board panel shows. The extension and the webview each keep a copy, from the same events. */

import type { Edge, PartInput, PartView, RunEvent, Sample } from "./protocol";

export const MOST_EDGES_KEPT = 8000;

export interface BoardState {
  /** The latest run. */
  run?: { script: string; boardTitle: string };
  running: boolean;
  /** By the debugger. */
  paused: boolean;
  /** Simulated microseconds. */
  now: number;
  sample?: Sample;
  /** By GPIO number. */
  edges: Record<string, Edge[]>;
  parts: PartView[];
}

export type ToPanel = { kind: "state"; state: BoardState } | RunEvent;
export type FromPanel = { kind: "ready" | "run" | "stop" | "addPart" } | { kind: "part"; input: PartInput };

export function emptyState(): BoardState {
  return { running: false, paused: false, now: 0, edges: {}, parts: [] };
}

/** May change `state` in place. */
export function applied(state: BoardState, event: ToPanel): BoardState {
  switch (event.kind) {
    case "state":
      return event.state;
    case "started":
      return { ...emptyState(), running: true, run: { script: event.script, boardTitle: event.boardTitle } };
    case "ended":
      return { ...state, running: false, paused: false };
    case "resumed":
      return { ...state, paused: false };
    case "rewound": {
      const before = Object.entries(state.edges).map(
        ([gpio, edges]) => [gpio, edges.filter(([at]) => at <= event.at)] as const,
      );
      const edges = Object.fromEntries(before.filter(([, edges]) => edges.length > 0));
      return {
        ...state,
        edges,
        now: event.at,
        sample: state.sample && { ...state.sample, at: event.at, wait: 0 },
      };
    }
    case "paused":
      // Going back can land in a busy stretch, or just before an edge of the same microsecond.
      for (const { gpio, mode, high } of state.sample?.pins ?? []) {
        const level = high ? "high" : "low";
        const edges = state.edges[gpio];
        if (edges && mode !== "PWM" && edges.at(-1)?.[1] !== level) edges.push([state.now, level]);
      }
      return { ...state, paused: true };
    case "board":
      state.sample = event.sample ?? state.sample;
      state.now = Math.max(state.now, event.sample?.at ?? 0);
      for (const [gpio, edges] of Object.entries(event.edges)) {
        const kept = (state.edges[gpio] ??= []);
        kept.push(...edges);
        // What is forgotten must not look like a pin at rest.
        if (kept.length > MOST_EDGES_KEPT)
          kept.splice(0, kept.length - MOST_EDGES_KEPT + 1, [kept[0]?.[0] ?? 0, "busy"]);
        state.now = Math.max(state.now, edges.at(-1)?.[0] ?? 0);
      }
      for (const part of event.parts) {
        const index = state.parts.findIndex(({ id }) => id === part.id);
        state.parts[index < 0 ? state.parts.length : index] = part;
      }
      return state;
    default:
      return state;
  }
}
