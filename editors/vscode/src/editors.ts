import * as vscode from "vscode";
import { isLua } from "./servedFiles";

/** The file that a command is for. An editor's title button passes its own, which may not be the active one. */
export async function commandTarget(clicked: unknown): Promise<vscode.TextDocument | undefined> {
  return clicked instanceof vscode.Uri
    ? vscode.workspace.openTextDocument(clicked)
    : vscode.window.activeTextEditor?.document;
}

/** Menus hide what Lua lacks, but a key or a link can still ask for it. */
export function refusesLua(feature: string, document: vscode.TextDocument | undefined): boolean {
  if (!document || !isLua(document)) return false;
  void vscode.window.showErrorMessage(`${feature} is for MicroPython, and not for Lua.`);
  return true;
}

/** Goes to a line, counted from 1. It looks for a group of text editors, so as not to cover a webview. */
export async function showLine(uri: vscode.Uri, line: number): Promise<void> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const showing = visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
  const viewColumn = (showing ?? activeTextEditor ?? visibleTextEditors[0])?.viewColumn;
  const start = new vscode.Position(Math.max(0, line - 1), 0);
  await vscode.window.showTextDocument(uri, { viewColumn, selection: new vscode.Range(start, start) });
}
