import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { pasteKeys } from "./selection";
import { mayRunCode, type Server } from "./server";

const CTRL_C = "\x03";
const PROMPT = "\n>>> ";
/** An endless `print` is held back to this, or it would swamp the window. */
const CHARACTERS_PER_MS = 512;

/** One `ferrule repl`, which edits and echoes by itself. Its pipes take keys from the very start. */
class Session implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  private readonly closed = new vscode.EventEmitter<void>();
  readonly onDidClose = this.closed.event;
  private readonly process: ChildProcessWithoutNullStreams;
  /** Output for a terminal that VS Code has not opened yet, and would drop. */
  private backlog?: string[] = [];
  /** The end of what was shown since the last key. It is the prompt while nothing is typed or running. */
  private tail = PROMPT;
  ended = false;

  constructor(program: string, args: string[], cwd: string) {
    this.process = spawn(program, ["repl", "--in-editor", ...args], { cwd });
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
    this.process.on("close", (code) => {
      this.ended = true;
      if (code === 0) this.closed.fire();
      else this.write("\nThe REPL has ended.\n");
    });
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
    this.tail = "";
    this.process.stdin.write(keys);
  }

  /** Cancels whatever is half typed or running, since only an empty prompt takes a paste. */
  run(code: string): void {
    this.handleInput((this.tail === PROMPT ? "" : CTRL_C) + pasteKeys(code));
  }

  private write(output: string): void {
    this.tail = (this.tail + output).slice(-PROMPT.length);
    const text = output.replaceAll("\n", "\r\n");
    if (this.backlog) this.backlog.push(text);
    else this.written.fire(text);
  }
}

/** The terminal with the simulated board's prompt. */
export class ReplTerminal implements vscode.Disposable {
  private current?: { terminal: vscode.Terminal; session: Session };
  private readonly focusChanges = vscode.window.onDidChangeActiveTerminal((active) => {
    const isRepl = active !== undefined && active === this.current?.terminal;
    void vscode.commands.executeCommand("setContext", "ferrule.replIsActive", isRepl);
  });

  constructor(private readonly server: Server) {}

  async open(): Promise<void> {
    if (await mayRunCode()) this.started().terminal.show();
  }

  /** Runs what is selected, or else the cursor's line. */
  async runSelection({ document, selection }: vscode.TextEditor): Promise<void> {
    const line = document.lineAt(selection.start);
    // The first line's indentation counts even where it was left out.
    const inMargin = selection.start.character <= line.firstNonWhitespaceCharacterIndex;
    const range = inMargin ? selection.with({ start: line.range.start }) : selection;
    const code = document.getText(selection.isEmpty ? line.range : range);
    if (code.trim() === "" || !(await mayRunCode())) return;
    const { terminal, session } = this.started();
    terminal.show(true);
    session.run(code);
  }

  dispose(): void {
    this.focusChanges.dispose();
    this.current?.session.close();
    this.current?.terminal.dispose();
  }

  /** A new one belongs to the project of the active file. */
  private started(): { terminal: vscode.Terminal; session: Session } {
    if (this.current && !this.current.session.ended) return this.current;
    this.current?.terminal.dispose();
    const active = vscode.window.activeTextEditor?.document.uri;
    const file = active?.scheme === "file" ? active : undefined;
    const workspace = file
      ? vscode.workspace.getWorkspaceFolder(file)
      : vscode.workspace.workspaceFolders?.[0];
    const folder = file ? path.dirname(file.fsPath) : (workspace?.uri.fsPath ?? homedir());
    const root = workspace?.uri.fsPath ?? folder;
    const board = vscode.workspace.getConfiguration("ferrule").get<string>("board");
    const args = [...(board ? [`--board=${board}`] : []), "--", path.relative(root, folder) || "."];
    const session = new Session(this.server.program(), args, root);
    const iconPath = new vscode.ThemeIcon("circuit-board");
    const options = { name: "Ferrule REPL", pty: session, iconPath, isTransient: true };
    return (this.current = { terminal: vscode.window.createTerminal(options), session });
  }
}
