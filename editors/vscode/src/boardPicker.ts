import * as vscode from "vscode";
import type { Server } from "./server";

/** The board's name in the status bar, and the list that a click on it opens. */
export class BoardPicker implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("board", vscode.StatusBarAlignment.Right, 100);
  private file?: vscode.Uri;

  constructor(private readonly server: Server) {
    this.item.name = "Ferrule: Board";
    this.item.tooltip = "Select the board that Ferrule checks and runs for";
    this.item.command = "ferrule.selectBoard";
  }

  /** Shows the board of `file`, or nothing without one. */
  async showFor(file: vscode.Uri | undefined): Promise<void> {
    this.file = file;
    if (!file) {
      this.item.hide();
      return;
    }
    const { current, boards } = await this.server.boards(file);
    if (this.file !== file) return;
    this.item.text = `$(circuit-board) ${boards.find(({ name }) => name === current)?.title ?? current}`;
    this.item.show();
  }

  async pick(): Promise<void> {
    const { current, boards } = await this.server.boards(this.file);
    const choices = [
      ...boards.map(({ name, title }) => ({
        label: title,
        description: name === current ? `${name} (current)` : name,
        board: name,
      })),
      {
        label: "Use the project's board",
        description: "from ferrule.toml, or the default",
        board: undefined,
      },
    ];
    const choice = await vscode.window.showQuickPick(choices, {
      placeHolder: "The board to check and run for",
      matchOnDescription: true,
    });
    if (!choice) return;
    const { Workspace, Global } = vscode.ConfigurationTarget;
    const settings = vscode.workspace.getConfiguration("ferrule");
    const target = vscode.workspace.workspaceFolders ? Workspace : Global;
    // Only an empty value in the workspace undoes a board in the user's settings.
    const unset = target === Workspace && settings.inspect("board")?.globalValue ? "" : undefined;
    await settings.update("board", choice.board ?? unset, target);
  }

  dispose(): void {
    this.item.dispose();
  }
}
