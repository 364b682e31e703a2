import * as vscode from "vscode";
import { Detector } from "./detection";
import { NODEMCU_BOARDS } from "./protocol";

const PYTHON = ["file", "untitled"].map((scheme) => ({ language: "python", scheme }));
/** The server takes a file of any other name for Python. */
const LUA = [
  { language: "lua", scheme: "file", pattern: "**/*.lua" },
  { language: "lua", scheme: "untitled" },
];
export const DOCUMENT_SELECTOR = [...PYTHON, ...LUA];
const TYPING_PAUSE_MS = 300;

/** Whether this is part of a board's API, which the server puts in its cache for Go to Definition. */
export function isApiFile(uri: vscode.Uri): boolean {
  return /\/ferrule\/api\/\w+\/[\w.]+\.(pyi|lua)$/.test(uri.path);
}

export const isPython = (document: vscode.TextDocument): boolean =>
  vscode.languages.match(PYTHON, document) > 0;

export const isLua = (document: vscode.TextDocument): boolean => vscode.languages.match(LUA, document) > 0;

export const isScript = (document: vscode.TextDocument): boolean => isPython(document) || isLua(document);

function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
}

function languageOf(uri: vscode.Uri): string {
  return openDocument(uri)?.languageId ?? (uri.path.endsWith(".lua") ? "lua" : "python");
}

export function enableSetting(uri: vscode.Uri): string | undefined {
  return vscode.workspace.getConfiguration("ferrule", { uri, languageId: languageOf(uri) }).get("enable");
}

/** Decides which open Python and Lua files get Ferrule's errors and answers. */
export class ServedFiles implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** A file stays here when an edit removes the sign, so that its errors do not flicker. */
  private readonly recognised = new Set<string>();
  private readonly examinations = new WeakMap<vscode.TextDocument, Promise<void>>();
  private readonly subscriptions: vscode.Disposable;
  private detector = new Detector();
  private typingPause?: NodeJS.Timeout;

  constructor() {
    const { workspace } = vscode;
    const configFiles = workspace.createFileSystemWatcher("**/{ferrule,pyproject}.toml");
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      configFiles,
      configFiles.onDidCreate(() => this.examineAll()),
      configFiles.onDidChange(() => this.examineAll()),
      workspace.onDidSaveTextDocument(() => this.examineAll()),
      workspace.onDidOpenTextDocument((document) => this.examine(document)),
      workspace.onDidChangeTextDocument(({ document }) => {
        if (!isScript(document)) return;
        clearTimeout(this.typingPause);
        this.typingPause = setTimeout(() => this.examine(document), TYPING_PAUSE_MS);
      }),
      workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("ferrule")) this.changed.fire();
      }),
    );
    this.examineAll();
  }

  has(uri: vscode.Uri): boolean {
    if (isApiFile(uri)) return true;
    const enable = enableSetting(uri);
    if (enable !== "auto") return enable === "on";
    const board = vscode.workspace.getConfiguration("ferrule").inspect<string>("board")?.workspaceValue ?? "";
    const isForBoard = languageOf(uri) === "lua" ? NODEMCU_BOARDS.includes(board) : board !== "";
    return isForBoard || this.recognised.has(uri.toString());
  }

  /** Like `has`, but waits for the verdict on a file that has just opened. */
  async willHave(uri: vscode.Uri): Promise<boolean> {
    const document = openDocument(uri);
    if (document) await this.examinations.get(document);
    return this.has(uri);
  }

  add(uri: vscode.Uri): void {
    if (this.recognised.has(uri.toString())) return;
    this.recognised.add(uri.toString());
    this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.typingPause);
    this.subscriptions.dispose();
  }

  private examineAll(): void {
    this.detector = new Detector();
    for (const document of vscode.workspace.textDocuments) this.examine(document);
  }

  private examine(document: vscode.TextDocument): void {
    const { uri } = document;
    if (!isScript(document) || this.recognised.has(uri.toString())) return;
    const file = uri.scheme === "file" ? uri.fsPath : undefined;
    const workspace = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
    const judge = isLua(document) ? "isBoardLua" : "isMicroPython";
    const examination = this.detector[judge](document.getText(), file, workspace).then((found) => {
      if (found) this.add(uri);
    });
    this.examinations.set(document, examination);
  }
}
