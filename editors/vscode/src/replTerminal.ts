import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { refusesLua } from "./editors";
import { ProcessTerminal } from "./processTerminal";
import { pasteKeys } from "./selection";
import { mayRunCode, type Server } from "./server";

const CTRL_C = "\x03";
const PROMPT = "\n>>> ";

/** One `ferrule repl`. */
class Session extends ProcessTerminal {
  private readonly closed = new vscode.EventEmitter<void>();
  readonly onDidClose = this.closed.event;
  /** The end of what was shown since the last key. It is the prompt while nothing is typed or running. */
  private tail = PROMPT;

  constructor(program: string, args: string[], cwd: string) {
    super(program, ["repl", "--in-editor", ...args], cwd);
    this.process.on("close", (code) => {
      if (code === 0) this.closed.fire();
      else this.write("\nThe REPL has ended.\n");
    });
  }

  override handleInput(keys: string): void {
    this.tail = "";
    super.handleInput(keys);
  }

  /** Cancels whatever is half typed or running, since only an empty prompt takes a paste. */
  run(code: string): void {
    this.handleInput((this.tail === PROMPT ? "" : CTRL_C) + pasteKeys(code));
  }

  protected override write(output: string): void {
    this.tail = (this.tail + output).slice(-PROMPT.length);
    super.write(output);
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
    if (refusesLua("Run Selection", document)) return;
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
