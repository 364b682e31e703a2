import type { PlatformPath } from "node:path";
import type { RunStarted } from "./protocol";

/** The `File "main.py", line 3` or `init.lua:3` of a traceback, and where it stands in its line of text. */
export interface FrameMention {
  startIndex: number;
  length: number;
  file: string;
  line: number;
}

const PYTHON_FRAME = /File "(.+)", line (\d+)/g;
/** Lua does not quote a name, so it runs back to the line's start or to the text that Lua puts before one. */
const LUA_FRAME =
  /(?<=^\s*|:\s+|<|Lua API \()(?!unprotected error)((?:[A-Za-z]:)?[^\s:<>"][^:<>"]*\.lua):(\d+)/g;
const LONGEST_LINE_SEARCHED = 2000;

export function findFrames(text: string): FrameMention[] {
  const start = text.slice(0, LONGEST_LINE_SEARCHED);
  return [PYTHON_FRAME, LUA_FRAME].flatMap((pattern) =>
    Array.from(start.matchAll(pattern), ({ index, 0: whole, 1: file = "", 2: line }) => ({
      startIndex: index,
      length: whole.length,
      file,
      line: Number(line),
    })),
  );
}

/** Lua keeps only the end of a long name, after three dots. */
export function isScriptName({ script }: RunStarted, file: string): boolean {
  return file === script || (file.startsWith("...") && script.endsWith(file.slice(3)));
}

/** Where a file that a traceback names is on this computer. Code from `exec` is in none. */
export function hostPath(run: RunStarted, file: string, path: PlatformPath): string | undefined {
  if (file.startsWith("<") || file.startsWith("...")) return undefined;
  if (run.hosted) return path.resolve(run.folder, file);
  return path.join(run.folder, path.posix.resolve("/", file));
}
