import * as vscode from "vscode";
import { addPart } from "./addPart";
import { applied, emptyState, type FromPanel, type ToPanel } from "./boardState";
import type { RunEvent } from "./protocol";
import { isPython } from "./servedFiles";
import type { Server } from "./server";

/** Holds nothing of the user's: all that comes as messages. */
function page(webview: vscode.Webview, folder: vscode.Uri): string {
  const address = (name: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const own = webview.cspSource;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${own}; script-src ${own}">
<title>Board</title>
<link rel="stylesheet" href="${address("style.css")}">
<body><script src="${address("main.js")}"></script></body>
</html>`;
}

/** The webview that shows the latest run's board. It may open at any time during or after the run. */
export class BoardPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private state = emptyState();
  /** The file that was last run, or from which the panel was opened. */
  private script?: vscode.Uri;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
    private readonly run: (script: vscode.Uri | undefined) => Promise<void>,
  ) {}

  handle(event: RunEvent): void {
    if (event.kind === "started") this.script = vscode.Uri.parse(event.uri);
    else if (event.kind !== "board" && event.kind !== "ended") return;
    this.state = applied(this.state, event);
    this.post(event);
  }

  show(): void {
    this.followActiveFile();
    if (this.panel) {
      this.panel.reveal();
      return;
    }
    const folder = vscode.Uri.joinPath(this.extension, "dist", "panel");
    const options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    const panel = vscode.window.createWebviewPanel(
      "ferrule.board",
      "Board",
      vscode.ViewColumn.Beside,
      options,
    );
    panel.webview.onDidReceiveMessage((message: FromPanel) =>
      this.answer(message).catch((error: unknown) =>
        vscode.window.showErrorMessage(error instanceof Error ? error.message : String(error)),
      ),
    );
    panel.webview.html = page(panel.webview, folder);
    panel.onDidDispose(() => (this.panel = undefined));
    this.panel = panel;
  }

  async addPart(): Promise<void> {
    this.followActiveFile();
    await addPart(this.script);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private followActiveFile(): void {
    const document = vscode.window.activeTextEditor?.document;
    if (document && isPython(document) && !this.state.running) this.script = document.uri;
  }

  /** A hidden webview is torn down, and asks for the whole state when it is back. */
  private post(message: ToPanel): void {
    if (this.panel?.visible) void this.panel.webview.postMessage(message);
  }

  private async answer(message: FromPanel): Promise<void> {
    switch (message.kind) {
      case "ready":
        this.post({ kind: "state", state: this.state });
        return;
      case "run":
        return this.run(this.script);
      case "stop":
        return this.server.stopRun();
      case "addPart":
        return this.addPart();
      case "part":
        return this.server.sendRunInput(message);
    }
  }
}
