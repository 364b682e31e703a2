import * as vscode from "vscode";

/** A page of `panel/` in a tab. A hidden one is torn down, and must ask for its state when it is back. */
export class Webview<ToPage> implements vscode.Disposable {
  private readonly folder: vscode.Uri;
  private panel?: vscode.WebviewPanel;

  /** `name` is that of the page's script, and `answer` takes whatever that posts. */
  constructor(
    extension: vscode.Uri,
    private readonly name: string,
    private readonly title: string,
    private readonly answer: (message: never) => Promise<void>,
  ) {
    this.folder = vscode.Uri.joinPath(extension, "dist", "panel");
  }

  show({ preserveFocus = false } = {}): void {
    if (this.panel) {
      this.panel.reveal(undefined, preserveFocus);
      return;
    }
    const panel = vscode.window.createWebviewPanel(
      `ferrule.${this.name}`,
      this.title,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus },
      { enableScripts: true, enableForms: false, localResourceRoots: [this.folder] },
    );
    panel.webview.onDidReceiveMessage((message: unknown) =>
      this.answer(message as never).catch((error: unknown) =>
        vscode.window.showErrorMessage(error instanceof Error ? error.message : String(error)),
      ),
    );
    panel.webview.html = this.page(panel.webview);
    panel.onDidDispose(() => (this.panel = undefined));
    this.panel = panel;
  }

  post(message: ToPage): void {
    if (this.panel?.visible) void this.panel.webview.postMessage(message);
  }

  /** Closes the tab. `show` opens it again. */
  dispose(): void {
    this.panel?.dispose();
  }

  /** Holds nothing of the user's: all that comes as messages. */
  private page(webview: vscode.Webview): string {
    const address = (file: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(this.folder, file)).toString();
    const own = webview.cspSource;
    return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${own}; script-src ${own}">
<title>${this.title}</title>
<link rel="stylesheet" href="${address(`${this.name}.css`)}">
<body><script src="${address(`${this.name}.js`)}"></script></body>
</html>`;
  }
}
