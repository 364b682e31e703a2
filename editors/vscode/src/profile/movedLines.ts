import { diffArrays } from "diff";

/** Past this many added and removed lines it is another program, and comparing gets slow. */
const MOST_CHANGES = 500;

export const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

/** Where each line of `before` is in `after`, counting from 0. An edited or deleted line is nowhere. */
export function movedLines(before: string[], after: string[]): Map<number, number> {
  const trimmed = (lines: string[]): string[] => lines.map((line) => line.trimEnd());
  const stretches = diffArrays(trimmed(before), trimmed(after), { maxEditLength: MOST_CHANGES }) ?? [];
  const moves = new Map<number, number>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of stretches) {
    if (!added && !removed) for (let line = 0; line < count; line++) moves.set(from + line, to + line);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return moves;
}
