/** Living beside Microsoft's Python extension, whose language server does not know MicroPython. */

import * as vscode from "vscode";

const OFFERED = "offeredToTurnOffPythonServer";

export function hasPythonExtension(): boolean {
  return vscode.extensions.getExtension("ms-python.python") !== undefined;
}

/** Asks once per workspace. */
export async function offerToTurnOffPythonServer(state: vscode.Memento): Promise<void> {
  const python = vscode.workspace.getConfiguration("python");
  const isOn = hasPythonExtension() && python.get("languageServer") !== "None";
  if (!isOn || !vscode.workspace.workspaceFolders || state.get(OFFERED)) return;
  await state.update(OFFERED, true);
  const turnOff = "Turn Off in This Workspace";
  const answer = await vscode.window.showInformationMessage(
    "The Python extension's language server reports false errors in MicroPython code, such as on `import machine`. Turn it off here and use Ferrule's?",
    turnOff,
    "Keep Both",
  );
  if (answer === turnOff) await python.update("languageServer", "None", vscode.ConfigurationTarget.Workspace);
}
