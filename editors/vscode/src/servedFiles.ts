import * as vscode from "vscode";
import { Detector } from "./detection";

export const DOCUMENT_SELECTOR = [
  { language: "python", scheme: "file" },
  { language: "python", scheme: "untitled" },
];
const TYPING_PAUSE_MS = 300;

/** Whether this is part of a board's API, which the server puts in its cache for Go to Definition. */
export function isApiFile(uri: vscode.Uri): boolean {
  return /\/ferrule\/api\/\w+\/[\w.]+\.pyi$/.test(uri.path);
}

export function isPython(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENT_SELECTOR, document) > 0;
}

export function enableSetting(uri: vscode.Uri): string | undefined {
  return vscode.workspace.getConfiguration("ferrule", uri).get("enable");
}

/** Decides which open Python files get Ferrule's errors and answers. */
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
        if (!isPython(document)) return;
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
    const workspaceBoard = vscode.workspace.getConfiguration("ferrule").inspect("board")?.workspaceValue;
    return Boolean(workspaceBoard) || this.recognised.has(uri.toString());
  }

  /** Like `has`, but waits for the verdict on a file that has just opened. */
  async willHave(uri: vscode.Uri): Promise<boolean> {
    const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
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
    if (!isPython(document) || this.recognised.has(uri.toString())) return;
    const file = uri.scheme === "file" ? uri.fsPath : undefined;
    const workspace = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
    const examination = this.detector.isMicroPython(document.getText(), file, workspace).then((found) => {
      if (found) this.add(uri);
    });
    this.examinations.set(document, examination);
  }
}
