import path from "node:path";
import * as vscode from "vscode";
import { type Bytecode, BYTECODE_REQUEST } from "./protocol";
import type { Server } from "./server";

const SCHEME = "ferrule-bytecode";
const TYPING_PAUSE_MS = 200;

function viewOf(source: vscode.Uri): vscode.Uri {
  const name = `${path.posix.basename(source.path)} (bytecode)`;
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: source.toString() });
}

/** Read-only listings that follow the edits to their sources. */
export class BytecodeView implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  /** Each open view's last listing, which stays while its source is half typed. */
  private readonly listings = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable;
  private typingPause?: NodeJS.Timeout;

  constructor(private readonly server: Server) {
    const { workspace } = vscode;
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      workspace.registerTextDocumentContentProvider(SCHEME, this),
      workspace.onDidChangeTextDocument(({ document }) => {
        if (this.listings.has(viewOf(document.uri).toString())) this.refreshSoon();
      }),
      workspace.onDidCloseTextDocument(({ uri }) => this.listings.delete(uri.toString())),
      server.onDidReconfigure(() => this.refreshSoon()),
    );
  }

  async show(source: vscode.Uri): Promise<void> {
    const view = viewOf(source);
    this.changed.fire(view);
    const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
    await vscode.window.showTextDocument(view, options);
  }

  async provideTextDocumentContent(view: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    const client = await this.server.client();
    const answer = await client.sendRequest<Bytecode | null>(BYTECODE_REQUEST, { uri: view.query }, token);
    const listing = answer && "listing" in answer ? answer.listing : this.listings.get(view.toString());
    this.listings.set(view.toString(), listing ?? "");
    if (!answer) return listing || "Open the source file and show its bytecode again.";
    if ("listing" in answer) return answer.listing;
    const refusal = `Line ${answer.line + 1} does not compile: ${answer.error}\n`;
    return listing ? `${refusal}This is the last version that did.\n\n${listing}` : refusal;
  }

  dispose(): void {
    clearTimeout(this.typingPause);
    this.subscriptions.dispose();
  }

  private refreshSoon(): void {
    clearTimeout(this.typingPause);
    this.typingPause = setTimeout(() => {
      for (const view of this.listings.keys()) this.changed.fire(vscode.Uri.parse(view));
    }, TYPING_PAUSE_MS);
  }
}
