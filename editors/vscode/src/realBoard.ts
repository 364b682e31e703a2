import { execFile } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { commandTarget, refusesLua } from "./editors";
import { ProcessTerminal } from "./processTerminal";
import { isPython } from "./servedFiles";
import { mayRunCode, type Server } from "./server";

const PORT_KEY = "devicePort";
const CTRL_C = "\x03";
const CTRL_X = "\x18";
/** How long a command has to bring the board back to its prompt before it is killed. */
const STOP_MS = 5000;

/** An entry of `ferrule device ports --json`. */
interface Port {
  port: string;
  description: string;
}

interface Job {
  title: string;
  command: string[];
  /** What follows `--`, where nothing is taken for an option. */
  operands?: string[];
  cwd: string;
  /** The keys that end it. A job without them reads no keys, and a signal ends it. */
  stopKeys?: string;
}

/** Enables the Stop command. */
function showBusy(busy: boolean): void {
  void vscode.commands.executeCommand("setContext", "ferrule.boardBusy", busy);
}

/** One `ferrule` process, which holds the port for as long as it lasts. */
class BoardTerminal extends ProcessTerminal {
  private readonly released = new Promise((resolve) => this.process.on("close", resolve));

  constructor(
    program: string,
    args: string[],
    private readonly job: Job,
  ) {
    super(program, args, job.cwd);
    showBusy(true);
    void this.released.then(() => {
      showBusy(false);
      this.write("\x1b[2m\nEnded. The port is free.\x1b[0m\n");
    });
  }

  override handleInput(keys: string): void {
    if (this.job.stopKeys) super.handleInput(keys);
    else if (keys === CTRL_C) this.close();
  }

  override close(): void {
    void this.stop();
  }

  async stop(): Promise<void> {
    if (this.ended) return;
    if (this.job.stopKeys) this.handleInput(this.job.stopKeys);
    else this.process.kill("SIGINT");
    const timer = setTimeout(() => this.process.kill(), STOP_MS);
    await this.released;
    clearTimeout(timer);
  }
}

/** The commands for a board on a serial port. Each ends the one before it. */
export class RealBoard implements vscode.Disposable {
  private readonly commands = vscode.Disposable.from(
    vscode.commands.registerCommand("ferrule.selectPort", () => this.pickPort()),
    vscode.commands.registerCommand("ferrule.runOnBoard", (clicked: unknown) => this.run(clicked)),
    vscode.commands.registerCommand("ferrule.uploadToBoard", () => this.upload([])),
    vscode.commands.registerCommand("ferrule.uploadCompiled", () => this.uploadCompiled()),
    vscode.commands.registerCommand("ferrule.downloadFromBoard", () => this.download()),
    vscode.commands.registerCommand("ferrule.openBoardRepl", () =>
      this.start({ title: "Board REPL", command: ["repl", "--in-editor"], cwd: homedir(), stopKeys: CTRL_X }),
    ),
  );
  private current?: { terminal: vscode.Terminal; pty: BoardTerminal };

  constructor(
    private readonly server: Server,
    private readonly state: vscode.Memento,
  ) {}

  /** Brings the board back to its prompt, and frees the port. */
  stop(): void {
    this.current?.pty.close();
  }

  dispose(): void {
    this.commands.dispose();
    this.stop();
    this.current?.terminal.dispose();
  }

  private async pickPort(): Promise<string | undefined> {
    const { stdout } = await promisify(execFile)(this.server.program(), ["device", "ports", "--json"]);
    const found = (JSON.parse(stdout) as Port[]).map(({ port, description }) => ({
      label: port,
      description,
    }));
    const other = { label: "Another port...", description: "type its name" };
    const choice = await vscode.window.showQuickPick([...found, other], {
      placeHolder: found.length > 0 ? "The board's port" : "No port was found. Is the board plugged in?",
    });
    const prompt = "A serial port, socket://127.0.0.1:N, or auto";
    const port = choice === other ? (await vscode.window.showInputBox({ prompt }))?.trim() : choice?.label;
    if (port) await this.state.update(PORT_KEY, port);
    return port;
  }

  private async run(clicked: unknown): Promise<void> {
    const document = await commandTarget(clicked);
    if (refusesLua("Run on Board", document)) return;
    if (document?.uri.scheme !== "file" || !isPython(document)) {
      void vscode.window.showErrorMessage("Open a saved MicroPython file to run it on the board.");
      return;
    }
    await vscode.workspace.saveAll();
    const { dir: cwd, base } = path.parse(document.uri.fsPath);
    await this.start({ title: "Board", command: ["run"], operands: [base], cwd, stopKeys: CTRL_C.repeat(3) });
  }

  private async upload(options: string[]): Promise<void> {
    const cwd = activeWorkspace()?.fsPath;
    if (!cwd) {
      void vscode.window.showErrorMessage("Open the project's folder to upload it.");
      return;
    }
    await vscode.workspace.saveAll();
    const file = vscode.window.activeTextEditor?.document.uri;
    const project = (file && (await configuredFolder(file))) ?? cwd;
    const command = ["device", "upload", ...options];
    await this.start({ title: "Board Upload", command, operands: [project], cwd });
  }

  private async uploadCompiled(): Promise<void> {
    const choice = await vscode.window.showQuickPick(
      [
        {
          label: "Keep them",
          detail: "The board goes on importing them, and the upload names each",
          options: [],
        },
        {
          label: "Delete them from the board",
          detail: "Only those that a .mpy file replaces",
          options: ["--delete-sources"],
        },
      ],
      { placeHolder: "If the board has the same modules as .py files, it imports those first" },
    );
    if (choice) await this.upload(["--mpy", ...choice.options]);
  }

  private async download(): Promise<void> {
    const folders = await vscode.window.showOpenDialog({
      title: "The folder to copy the board's files into",
      openLabel: "Download Here",
      defaultUri: activeWorkspace(),
      canSelectFiles: false,
      canSelectFolders: true,
    });
    const cwd = folders?.[0]?.fsPath;
    if (cwd) await this.start({ title: "Board Download", command: ["device", "download"], cwd });
  }

  private async start(job: Job): Promise<void> {
    if (!(await mayRunCode())) return;
    const port = this.state.get<string>(PORT_KEY) ?? (await this.pickPort());
    if (!port) return;
    // Another command may start while this one waits.
    while (this.current && !this.current.pty.ended) await this.current.pty.stop();
    this.current?.terminal.dispose();
    const board = vscode.workspace.getConfiguration("ferrule").get<string>("board");
    const options = [`--device=${port}`, ...(board ? [`--board=${board}`] : [])];
    const args = [...job.command, ...options, "--", ...(job.operands ?? [])];
    const pty = new BoardTerminal(this.server.program(), args, job);
    const iconPath = new vscode.ThemeIcon("plug");
    const terminal = vscode.window.createTerminal({ name: job.title, pty, iconPath, isTransient: true });
    this.current = { terminal, pty };
    terminal.show();
  }
}

function activeWorkspace(): vscode.Uri | undefined {
  const file = vscode.window.activeTextEditor?.document.uri;
  return ((file && vscode.workspace.getWorkspaceFolder(file)) ?? vscode.workspace.workspaceFolders?.[0])?.uri;
}

/** The nearest folder of the workspace, at or above `inside`, that has a `ferrule.toml`. */
async function configuredFolder(inside: vscode.Uri): Promise<string | undefined> {
  const folder = vscode.Uri.joinPath(inside, "..");
  if (folder.path === inside.path || !vscode.workspace.getWorkspaceFolder(folder)) return undefined;
  return vscode.workspace.fs.stat(vscode.Uri.joinPath(folder, "ferrule.toml")).then(
    () => folder.fsPath,
    () => configuredFolder(folder),
  );
}
