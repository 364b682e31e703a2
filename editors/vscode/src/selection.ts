/** Turns selected code into the keys that run it at the board's prompt. */

const CTRL_D = "\x04";
const CTRL_E = "\x05";
/** The prompt or the terminal would act on these. */
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
const FIRST_INDENT = /^([ \t]*)[^\s#]/m;
/** A string or a comment, or else a line's indentation. */
const TEXT_OR_INDENT = /("""|'''|"|')(?:\\[^]|[^\\])*?\1|#[^\n]*|\n([ \t]+)/g;

/** Takes the indentation of the first statement off every line that is not inside a string. */
export function dedent(code: string): string {
  const margin = FIRST_INDENT.exec(code)?.[1] ?? "";
  const shift = (found: string, _quote?: string, indent?: string): string =>
    indent?.startsWith(margin) ? `\n${indent.slice(margin.length)}` : found;
  return `\n${code}`.replace(TEXT_OR_INDENT, shift).slice(1);
}

/** Paste mode has no escapes, so code with a control character goes as a string literal. */
export function pasteKeys(selection: string): string {
  const code = dedent(selection.replace(/\r\n?/g, "\n")).replace(/\n[ \t\n]*$/, "");
  const escape = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const text = code.search(CONTROL) < 0 ? code : `exec(${JSON.stringify(code).replace(CONTROL, escape)})`;
  return CTRL_E + text + CTRL_D;
}
