import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import * as vscode from "vscode";

/** An endless `print` is held back to this, or it would swamp the window. */
const CHARACTERS_PER_MS = 512;

/** A terminal on the pipes of a process that edits and echoes by itself. They take keys from the very start. */
export class ProcessTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  protected readonly process: ChildProcessWithoutNullStreams;
  /** Output for a terminal that VS Code has not opened yet, and would drop. */
  private backlog?: string[] = [];
  ended = false;

  constructor(program: string, args: string[], cwd: string) {
    this.process = spawn(program, args, { cwd });
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        this.write(text);
        stream.pause();
        setTimeout(() => stream.resume(), text.length / CHARACTERS_PER_MS);
      });
    }
    // Keys that come too late fail here, and `close` tells why.
    this.process.stdin.on("error", () => undefined);
    this.process.on("error", (error) => this.write(`${error.message}\n`));
    this.process.on("close", () => (this.ended = true));
  }

  open(): void {
    this.written.fire(this.backlog?.join("") ?? "");
    this.backlog = undefined;
  }

  close(): void {
    this.ended = true;
    this.process.kill();
  }

  handleInput(keys: string): void {
    this.process.stdin.write(keys);
  }

  protected write(output: string): void {
    const text = output.replaceAll("\n", "\r\n");
    if (this.backlog) this.backlog.push(text);
    else this.written.fire(text);
  }
}
