/** What Ferrule adds to the protocols of language servers and debuggers. The pages of `docs/` describe it. */

export const DEBUG_TYPE = "ferrule";
export const RUN_COMMAND = "ferrule.run";
export const STOP_COMMAND = "ferrule.stop";
export const BOARDS_REQUEST = "ferrule/boards";
export const BYTECODE_REQUEST = "ferrule/bytecode";
export const PROFILE_NOTIFICATION = "ferrule/profile";
export const RUN_EVENT = "ferrule/runEvent";
export const RUN_INPUT = "ferrule/runInput";

/** The boards on which a Lua file has NodeMCU's modules. */
export const NODEMCU_BOARDS = ["esp8266", "esp32"];

export interface Board {
  name: string;
  title: string;
  /** The `main.py` of a new project. */
  starter: string;
  /** The `init.lua` of one, if the board has a firmware for Lua. */
  luaStarter: string | null;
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

/** `busy` is for a stretch with too many edges to list. */
export type Level = "low" | "high" | "busy";
/** A time in simulated microseconds, and the level from then on. */
export type Edge = [number, Level];

export interface Sample {
  at: number;
  /** How long the program means to sleep from then on. */
  wait: number;
  heapUsed: number;
  heapTotal: number;
  pins: { gpio: number; name: string; mode: string; high: boolean }[];
}

export type PartKind =
  | "led"
  | "button"
  | "potentiometer"
  | "servo"
  | "neopixel"
  | "ssd1306"
  | "hd44780"
  | "dht22"
  | "ds18b20"
  | "wire"
  | "i2c-device";

export interface PartView {
  id: string;
  kind: PartKind;
  pins: number[];
  level: number | null;
  angle: number | null;
  colors: number[][];
  /** Rows, with `#` for a lit pixel. */
  pixels: string[];
  text: string[];
  values: Record<string, number>;
}

/** Has one of its keys. */
export interface Setting {
  pressed?: boolean;
  value?: number;
  temperature?: number;
  humidity?: number;
}

export type PartInput = { id: string } & Setting;

/** A run sends `started` first and `ended` last. Runs never overlap. */
export type RunEvent =
  | RunStarted
  | { kind: "output"; stream: "stdout" | "stderr"; text: string }
  | { kind: "pins"; pins: Pin[] }
  | { kind: "board"; edges: Record<string, Edge[]>; parts: PartView[]; sample: Sample | null }
  | { kind: "reading" }
  /** The debugger has gone back to this time, in simulated microseconds. */
  | { kind: "rewound"; at: number }
  /** The extension makes these from the debugger's ordinary messages. */
  | { kind: "paused" | "resumed" }
  | { kind: "ended"; exitCode: number | null; summary: string };

export type RunInput =
  | { kind: "text"; text: string }
  | { kind: "end" }
  | { kind: "interrupt" }
  | { kind: "part"; input: PartInput };

export interface Cost {
  bytes: number;
  allocations: number;
  timeNs: number;
  /** The part of `timeNs` spent asleep. */
  sleepNs: number;
}

/** `file` is a name in tracebacks, and `line` counts from 1. */
export interface Location {
  file: string;
  line: number;
  function: string;
}

export type LineCost = Location & Cost & { live: number };

/** A stretch of time. `timeNs` and `used` are those of the last change in it. */
export interface HeapSample {
  timeNs: number;
  used: number;
  min: number;
  max: number;
  collections: number;
}

/** An `at` is `null` for the loading of the script. */
export interface MemoryFailure {
  at: Location | null;
  count: number;
  timeNs: number;
  cause: "size" | "fragmentation" | "locked" | "disabled";
  requested: number;
  free: number;
  largestFree: number;
  holders: { at: Location | null; bytes: number; allocations: number }[];
}

/** `docs/profiling.md` describes it. */
export interface Profile {
  total: Cost;
  heap: Record<
    | "size"
    | "start"
    | "peak"
    | "peakLive"
    | "live"
    | "collections"
    | "collected"
    | "largestFree"
    | "leastLargestFree",
    number
  >;
  lines: LineCost[];
  functions: (Location & Cost & { calls: number; inclusive: Cost })[];
  samples: HeapSample[];
  memoryErrors: MemoryFailure[];
}

export interface Profiled {
  profile: Profile;
  /** URIs, by the names in the profile. */
  files: Record<string, string>;
}
