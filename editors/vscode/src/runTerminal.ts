import path from "node:path";
import * as vscode from "vscode";
import { showLine } from "./editors";
import { LineEditor, REVERSE_WRAP } from "./lineEditor";
import type { RunEvent, RunInput, RunStarted } from "./protocol";
import { findFrames, type FrameMention, hostPath, isScriptName } from "./traceback";

const RESET_SCREEN = "\x1bc\x1b[3J";
const DIM = 2;
const RED = 31;

function styled(style: number, text: string): string {
  return `\x1b[${style}m${text}\x1b[0m`;
}

class FrameLink extends vscode.TerminalLink {
  constructor(
    readonly frame: FrameMention,
    readonly uri: vscode.Uri,
  ) {
    super(frame.startIndex, frame.length, "Open this line");
  }
}

export interface RunControls {
  send(input: RunInput): void;
  stop(): void;
}

/** The terminal that shows the latest run and takes its input. */
export class RunTerminal implements vscode.TerminalLinkProvider<FrameLink>, vscode.Disposable {
  private readonly written = new vscode.EventEmitter<string>();
  private terminal?: vscode.Terminal;
  /** Output for a terminal that VS Code has not opened yet, and would drop. */
  private backlog?: string[];
  private latestRun?: RunStarted;
  /** There while a program runs. */
  private lineEditor?: LineEditor;
  private atLineStart = true;

  constructor(private readonly controls: RunControls) {}

  handle(event: RunEvent): void {
    switch (event.kind) {
      case "started":
        this.start(event);
        break;
      case "output": {
        const text = event.text.replaceAll("\n", "\r\n");
        this.write(event.stream === "stderr" ? styled(RED, text) : text);
        this.atLineStart = text.endsWith("\n");
        break;
      }
      case "reading":
        this.lineEditor?.read();
        break;
      case "ended":
        this.lineEditor = undefined;
        this.write(`${this.atLineStart ? "" : "\r\n"}${styled(DIM, event.summary)}\r\n`);
        break;
    }
  }

  provideTerminalLinks({ terminal, line }: vscode.TerminalLinkContext): FrameLink[] {
    const run = this.latestRun;
    if (terminal !== this.terminal || !run) return [];
    return findFrames(line).flatMap((frame) => {
      if (isScriptName(run, frame.file)) return [new FrameLink(frame, vscode.Uri.parse(run.uri))];
      const file = hostPath(run, frame.file, path);
      return file === undefined ? [] : [new FrameLink(frame, vscode.Uri.file(file))];
    });
  }

  async handleTerminalLink({ uri, frame }: FrameLink): Promise<void> {
    await showLine(uri, frame.line);
  }

  dispose(): void {
    this.terminal?.dispose();
    this.written.dispose();
  }

  private start(run: RunStarted): void {
    this.latestRun = run;
    this.atLineStart = true;
    this.lineEditor = new LineEditor(
      (echo) => {
        this.write(echo);
        if (echo !== "") this.atLineStart = echo.endsWith("\n");
      },
      (input) => this.controls.send(input),
    );
    this.terminal ??= this.createTerminal();
    this.terminal.show();
    this.write(
      `${RESET_SCREEN}${REVERSE_WRAP}${styled(DIM, `Running ${run.script} on ${run.boardTitle}`)}\r\n`,
    );
  }

  private createTerminal(): vscode.Terminal {
    this.backlog = [];
    const pty: vscode.Pseudoterminal = {
      onDidWrite: this.written.event,
      open: () => {
        this.written.fire(this.backlog?.join("") ?? "");
        this.backlog = undefined;
      },
      close: () => {
        this.terminal = this.backlog = undefined;
        if (this.lineEditor) this.controls.stop();
      },
      handleInput: (data) => this.lineEditor?.type(data),
    };
    const iconPath = new vscode.ThemeIcon("circuit-board");
    return vscode.window.createTerminal({ name: "Ferrule", pty, iconPath, isTransient: true });
  }

  private write(text: string): void {
    if (this.backlog) this.backlog.push(text);
    else this.written.fire(text);
  }
}
