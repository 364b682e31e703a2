import * as vscode from "vscode";
import { addPart } from "./addPart";
import { applied, emptyState, type FromPanel, type ToPanel } from "./boardState";
import type { RunEvent, RunInput } from "./protocol";
import { isScript } from "./servedFiles";
import { Webview } from "./webview";

export interface PanelControls {
  run(script: vscode.Uri | undefined): Promise<void>;
  stop(): Promise<void>;
  send(input: RunInput): Promise<void>;
}

/** The webview that shows the latest run's board. It may open at any time during or after the run. */
export class BoardPanel implements vscode.Disposable {
  private readonly view: Webview<ToPanel>;
  private state = emptyState();
  /** The file that was last run, or from which the panel was opened. */
  private script?: vscode.Uri;

  constructor(
    extension: vscode.Uri,
    private readonly controls: PanelControls,
  ) {
    this.view = new Webview(extension, "board", "Board", (message: FromPanel) => this.answer(message));
  }

  handle(event: RunEvent): void {
    if (event.kind === "started") this.script = vscode.Uri.parse(event.uri);
    else if (["output", "pins", "reading"].includes(event.kind)) return;
    this.state = applied(this.state, event);
    this.view.post(event);
  }

  show(): void {
    this.followActiveFile();
    this.view.show();
  }

  async addPart(): Promise<void> {
    this.followActiveFile();
    await addPart(this.script);
  }

  dispose(): void {
    this.view.dispose();
  }

  private followActiveFile(): void {
    const document = vscode.window.activeTextEditor?.document;
    if (document && isScript(document) && !this.state.running) this.script = document.uri;
  }

  private async answer(message: FromPanel): Promise<void> {
    switch (message.kind) {
      case "ready":
        this.view.post({ kind: "state", state: this.state });
        return;
      case "run":
        return this.controls.run(this.script);
      case "stop":
        return this.controls.stop();
      case "addPart":
        return this.addPart();
      case "part":
        return this.controls.send(message);
    }
  }
}
