import * as vscode from "vscode";
import { usesNodeMcu } from "./detection";
import { NODEMCU_BOARDS } from "./protocol";
import type { Server } from "./server";

const OFFERED = "offeredNodeMcuBoard";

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
    if (choice) await this.choose(choice.board);
  }

  /** On any other board, NodeMCU's modules are undefined globals. Asks once per workspace. */
  async offerNodeMcu(document: vscode.TextDocument, state: vscode.Memento): Promise<void> {
    if (state.get(OFFERED) || !usesNodeMcu(document.getText())) return;
    const { current, boards } = await this.server.boards(document.uri);
    if (NODEMCU_BOARDS.includes(current) || state.get(OFFERED)) return;
    await state.update(OFFERED, true);
    const choice = await vscode.window.showInformationMessage(
      "This Lua file uses NodeMCU's modules. Which board should Ferrule check and run it for?",
      ...boards.filter(({ name }) => NODEMCU_BOARDS.includes(name)),
    );
    if (choice) await this.choose(choice.name);
  }

  dispose(): void {
    this.item.dispose();
  }

  private async choose(board: string | undefined): Promise<void> {
    const { Workspace, Global } = vscode.ConfigurationTarget;
    const settings = vscode.workspace.getConfiguration("ferrule");
    const target = vscode.workspace.workspaceFolders ? Workspace : Global;
    // Only an empty value in the workspace undoes a board in the user's settings.
    const unset = target === Workspace && settings.inspect("board")?.globalValue ? "" : undefined;
    await settings.update("board", board ?? unset, target);
  }
}
