import stringWidth from "string-width";
import type { RunInput } from "./protocol";

/** Lets a backspace climb to the row above, so that a wrapped line is edited like a short one. */
export const REVERSE_WRAP = "\x1b[?45h";

const CTRL_C = "\x03";
const CTRL_D = "\x04";
/** An escape sequence, a line ending, a control character or a run of text. */
const KEY = /\x1b(?:\[[0-?]*[ -/]*[@-~]|O.|[^[O])?|\r\n|[\x00-\x1f\x7f]|[^\x00-\x1f\x7f]+/gsu;
const segmenter = new Intl.Segmenter();

function visible(text: string): string {
  return text.replaceAll("\t", " ");
}

function width(text: string): number {
  return stringWidth(visible(text));
}

/**
 * Turns keys into lines for `input()`.
 *
 * As on a board, keys typed early wait unseen until the program reads, so pasted answers appear at their prompts.
 */
export class LineEditor {
  private waitingKeys: string[] = [];
  private reading = false;
  private before = "";
  private after = "";

  constructor(
    private readonly write: (text: string) => void,
    private readonly send: (input: RunInput) => void,
  ) {}

  /** The program waits for a line. */
  read(): void {
    this.reading = true;
    this.takeKeys();
  }

  type(data: string): void {
    for (const key of data.match(KEY) ?? []) {
      if (key === CTRL_C) {
        this.waitingKeys = [];
        this.finish({ kind: "interrupt" }, this.reading ? "\r\n" : "");
      } else {
        this.waitingKeys.push(key);
      }
    }
    this.takeKeys();
  }

  private takeKeys(): void {
    let taken = 0;
    for (const key of this.waitingKeys) {
      if (!this.reading) break;
      this.press(key);
      taken += 1;
    }
    this.waitingKeys.splice(0, taken);
  }

  private press(key: string): void {
    const { before, after } = this;
    const previous = segmenter.segment(before).containing(before.length - 1)?.segment ?? "";
    const next = segmenter.segment(after).containing(0)?.segment ?? "";
    const beforePrevious = before.slice(0, before.length - previous.length);
    const afterNext = after.slice(next.length);
    switch (key) {
      case "\r":
      case "\n":
      case "\r\n":
        this.finish({ kind: "text", text: `${before}${after}\n` }, "\r\n");
        break;
      case CTRL_D:
        if (before + after === "") this.finish({ kind: "end" }, "\r\n");
        else this.show(before, afterNext);
        break;
      case "\x7f": // Backspace
      case "\b":
        this.show(beforePrevious, after);
        break;
      case "\x1b[3~": // Delete
        this.show(before, afterNext);
        break;
      case "\x1b[D": // Left
        this.show(beforePrevious, previous + after);
        break;
      case "\x1b[C": // Right
        this.show(before + next, afterNext);
        break;
      case "\x1b[H": // Home
      case "\x01":
        this.show("", before + after);
        break;
      case "\x1b[F": // End
      case "\x05":
        this.show(before + after, "");
        break;
      case "\x15": // Ctrl-U
        this.show("", after);
        break;
      case "\x0b": // Ctrl-K
        this.show(before, "");
        break;
      case "\x17": // Ctrl-W
        this.show(before.slice(0, before.trimEnd().lastIndexOf(" ") + 1), after);
        break;
      default:
        if (key === "\t" || key >= " ") this.show(before + key, after);
    }
  }

  /** Redraws the line with the cursor between `before` and `after`. */
  private show(before: string, after: string): void {
    const kept = before.startsWith(this.before) ? this.before : "";
    const erased = this.before.slice(kept.length);
    const drawn = before.slice(kept.length) + after;
    const blanks = Math.max(0, width(erased + this.after) - width(drawn));
    const back = (columns: number): string => "\b".repeat(columns);
    this.write(back(width(erased)) + visible(drawn) + " ".repeat(blanks) + back(blanks + width(after)));
    this.before = before;
    this.after = after;
  }

  private finish(input: RunInput, echo: string): void {
    this.write(visible(this.after) + echo);
    this.before = this.after = "";
    this.reading = false;
    this.send(input);
  }
}
