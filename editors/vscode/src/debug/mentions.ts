/** Which names get their value shown beside the code while a program is paused. */

const STRING_OR_COMMENT = /\b[rbf]{1,2}(?=["'])|("""|''')(?:\\[^]|[^\\])*?\1|(["'])(?:\\.|[^\\\n])*?\2|#.*/gi;
const HEADING = /^\s*(?:async\s+)?(?:def|class)\b/;
/** Its name is the callee's, and no variable here. */
const KEYWORD_ARGUMENT = /(?<=[(,]\s*)\w+\s*=(?!=)/g;
const DOTTED_NAME = /(?<![\w.])([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)(\s*\()?/g;
const MOST_LINES = 200;

const indentOf = (line: string): number => line.search(/\S/);

/** The lines up to `stopped` that are in its function, and not in one inside that. */
function ownLines(lines: string[], stopped: number): number[] {
  let own: number[] = [];
  /** The functions and classes that are open, and the lines so far of the code around each. */
  const outer: { indent: number; own: number[] }[] = [];
  let brackets = 0;
  for (const [index, line] of lines.slice(0, stopped + 1).entries()) {
    const indent = indentOf(line);
    if (indent < 0) continue;
    while (brackets <= 0 && indent <= (outer.at(-1)?.indent ?? -1)) own = outer.pop()?.own ?? [];
    brackets += (line.match(/[([{]/g)?.length ?? 0) - (line.match(/[)\]}]/g)?.length ?? 0);
    // A stop on a heading is in the code that defines it.
    if (HEADING.test(line) && index !== stopped) {
      outer.push({ indent, own });
      own = [];
    }
    own.push(index);
  }
  return own.slice(-MOST_LINES);
}

/** Each name, such as `count` or `self.speed`, with the last line that has it up to `stopped`. Lines count from 0. */
export function mentions(source: string, stopped: number): Map<string, number> {
  const blank = (text: string): string => text.replace(/[^\r\n]/g, " ");
  const lines = source.replace(STRING_OR_COMMENT, blank).split(/\r?\n/);
  const found = new Map<string, number>();
  for (const index of ownLines(lines, stopped)) {
    const line = lines[index] ?? "";
    const code = HEADING.test(line) ? line : line.replace(KEYWORD_ARGUMENT, blank);
    for (const [, dotted = "", call] of code.matchAll(DOTTED_NAME)) {
      const name = call ? dotted.split(".").slice(0, -1).join(".") : dotted;
      if (name !== "") found.set(name, index);
    }
  }
  return found;
}
