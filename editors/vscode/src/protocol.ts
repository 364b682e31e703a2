/** What Ferrule adds to the Language Server Protocol. `docs/running.md` and `docs/building.md` describe it. */

export const RUN_COMMAND = "ferrule.run";
export const STOP_COMMAND = "ferrule.stop";
export const BOARDS_REQUEST = "ferrule/boards";
export const BYTECODE_REQUEST = "ferrule/bytecode";
export const RUN_EVENT = "ferrule/runEvent";
export const RUN_INPUT = "ferrule/runInput";

export interface Board {
  name: string;
  title: string;
  /** The `main.py` of a new project. */
  starter: string;
}

export interface Boards {
  current: string;
  boards: Board[];
}

/** `line` counts from 0. */
export type Bytecode = { listing: string } | { error: string; line: number };

export interface Pin {
  gpio: number;
  name: string;
  high: boolean;
  changes: number;
}

export interface RunStarted {
  kind: "started";
  uri: string;
  /** The script's name in tracebacks. */
  script: string;
  boardTitle: string;
  /** The folder on this computer that relative paths in tracebacks start from. */
  folder: string;
  /** Whether absolute paths in tracebacks are this computer's. If not, `/` is `folder`. */
  hosted: boolean;
}

/** A run sends `started` first and `ended` last. Runs never overlap. */
export type RunEvent =
  | RunStarted
  | { kind: "output"; stream: "stdout" | "stderr"; text: string }
  | { kind: "pins"; pins: Pin[] }
  | { kind: "reading" }
  | { kind: "ended"; exitCode: number | null; summary: string };

export type RunInput = { kind: "text"; text: string } | { kind: "end" } | { kind: "interrupt" };
