import * as vscode from "vscode";
import type { LineCost, Profile } from "../protocol";
import { linesOf, movedLines } from "./movedLines";
import { busyTime, counted, duration, explanation, share, size } from "./wording";

/** A line stands out if it has this much of the run's bytes, or of its time awake. */
const HEAVY_SHARE = 0.1;
/** Marks form a column, but a longer line does not push it out of sight. */
const WIDEST_ALIGNED = 60;
const TYPING_PAUSE_MS = 100;

/** A file of the profile, as it was when the run began. */
export interface Source {
  uri: vscode.Uri;
  /** Its name in the profile. */
  name: string;
  lines: string[];
}

function markType(color: string, rulerColor?: string): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor(color), fontStyle: "italic" },
    overviewRulerColor: rulerColor && new vscode.ThemeColor(rulerColor),
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedOpen,
  });
}

function hover(cost: LineCost, { total, memoryErrors }: Profile): vscode.MarkdownString {
  const percent = (part: number, whole: number): string =>
    `${Math.round(100 * share(part, whole))}% of the run`;
  const asleep = cost.sleepNs > 0 ? `, of which ${duration(cost.sleepNs)} asleep` : "";
  const failure = memoryErrors.find(({ at }) => at?.file === cost.file && at.line === cost.line);
  const paragraphs = [
    `**Allocated:** ${counted(cost.bytes, "byte")} in ${counted(cost.allocations, "allocation")} (${percent(cost.bytes, total.bytes)})`,
    `**Live at the end:** ${counted(cost.live, "byte")}`,
    `**Time:** ${duration(cost.timeNs)} (${percent(cost.timeNs, total.timeNs)})${asleep}`,
    ...(failure ? [`**MemoryError.** ${explanation(failure)}`] : []),
  ];
  return new vscode.MarkdownString(paragraphs.join("\n\n"));
}

/** Each line's bytes and time, after its text. A mark moves with its line, and hides while the line differs. */
export class ProfileMarks implements vscode.Disposable {
  private readonly light = markType("editorCodeLens.foreground");
  private readonly heavy = markType("editorWarning.foreground", "editorWarning.foreground");
  private readonly subscriptions = vscode.Disposable.from(
    this.light,
    this.heavy,
    vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (!this.sourceOf(document)) return;
      clearTimeout(this.typingPause);
      this.typingPause = setTimeout(() => this.draw(), TYPING_PAUSE_MS);
    }),
  );
  private typingPause?: NodeJS.Timeout;

  constructor(
    private readonly profile: Profile,
    private readonly sources: Source[],
  ) {
    this.draw();
  }

  dispose(): void {
    clearTimeout(this.typingPause);
    this.subscriptions.dispose();
  }

  private sourceOf(document: vscode.TextDocument): Source | undefined {
    return this.sources.find(({ uri }) => uri.toString() === document.uri.toString());
  }

  private draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const source = this.sourceOf(editor.document);
      if (source) this.drawIn(editor, source);
    }
  }

  private drawIn(editor: vscode.TextEditor, source: Source): void {
    const { total, lines, memoryErrors } = this.profile;
    const moves = movedLines(source.lines, linesOf(editor.document.getText()));
    const marked = lines.flatMap((cost) => {
      const line = cost.file === source.name ? moves.get(cost.line - 1) : undefined;
      return line === undefined ? [] : [{ cost, end: editor.document.lineAt(line).range.end }];
    });
    const column = marked.reduce(
      (widest, { end }) => (end.character > WIDEST_ALIGNED ? widest : Math.max(widest, end.character)),
      0,
    );
    const light: vscode.DecorationOptions[] = [];
    const heavy: vscode.DecorationOptions[] = [];
    for (const { cost, end } of marked) {
      const failed = memoryErrors.some(({ at }) => at?.file === cost.file && at.line === cost.line);
      const weight = Math.max(share(cost.bytes, total.bytes), share(busyTime(cost), busyTime(total)));
      const contentText = `${size(cost.bytes)} · ${duration(cost.timeNs)}${failed ? " · MemoryError" : ""}`;
      const margin = `0 0 0 ${3 + Math.max(0, column - end.character)}ch`;
      (failed || weight >= HEAVY_SHARE ? heavy : light).push({
        range: new vscode.Range(end, end),
        hoverMessage: hover(cost, this.profile),
        renderOptions: { after: { contentText, margin } },
      });
    }
    editor.setDecorations(this.light, light);
    editor.setDecorations(this.heavy, heavy);
  }
}
