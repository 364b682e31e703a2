import * as vscode from "vscode";
import { starters, writeProject } from "./projectFiles";
import type { Server } from "./server";

/** Asks for a board and a folder, and starts a project there. */
export async function newProject(server: Server): Promise<void> {
  const { boards } = await server.boards();
  const choice = await vscode.window.showQuickPick(
    starters(boards).map((starter) => ({
      label: starter.language === "Lua" ? `${starter.board.title} with Lua` : starter.board.title,
      description: starter.board.name,
      starter,
    })),
    { title: "New Project", placeHolder: "The board that it is for", matchOnDescription: true },
  );
  if (!choice) return;
  const openFolder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const chosen = await vscode.window.showOpenDialog({
    title: "New Project: Choose a Folder",
    openLabel: "Create Here",
    defaultUri: openFolder,
    canSelectFiles: false,
    canSelectFolders: true,
  });
  const folder = chosen?.[0];
  if (!folder) return;

  try {
    await writeProject(folder.fsPath, choice.starter);
  } catch (error) {
    // In a dialog a folder's name stays text, where a notification would make links of it.
    const detail = error instanceof Error ? error.message : String(error);
    void vscode.window.showErrorMessage("The project was not created.", { modal: true, detail });
    return;
  }
  if (vscode.workspace.getWorkspaceFolder(folder)) {
    await vscode.window.showTextDocument(vscode.Uri.joinPath(folder, choice.starter.file));
  } else {
    await vscode.commands.executeCommand("vscode.openFolder", folder, {
      forceNewWindow: Boolean(openFolder),
    });
  }
}
