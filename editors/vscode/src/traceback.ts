import type { PlatformPath } from "node:path";
import type { RunStarted } from "./protocol";

/** The `File "main.py", line 3` of a traceback, and where it stands in its line of text. */
export interface FrameMention {
  startIndex: number;
  length: number;
  file: string;
  line: number;
}

export function findFrame(text: string): FrameMention | undefined {
  const match = /File "(.+)", line (\d+)/.exec(text);
  if (!match?.[1]) return undefined;
  return { startIndex: match.index, length: match[0].length, file: match[1], line: Number(match[2]) };
}

/** Where a file that a traceback names is on this computer. Code from `exec` is in none. */
export function hostPath(run: RunStarted, file: string, path: PlatformPath): string | undefined {
  if (file.startsWith("<")) return undefined;
  if (run.hosted) return path.resolve(run.folder, file);
  return path.join(run.folder, path.posix.resolve("/", file));
}
