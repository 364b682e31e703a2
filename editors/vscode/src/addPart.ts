import path from "node:path";
import * as vscode from "vscode";
import { Detector } from "./detection";
import { type Answer, appendix, KINDS, parseAnswer } from "./partConfig";
import type { PartKind } from "./protocol";

/** The settings that apply to `script`. Without any, an empty `ferrule.toml` in the project's root. */
async function settingsOf(script: vscode.Uri | undefined): Promise<vscode.TextDocument> {
  const { workspace } = vscode;
  const saved = script?.scheme === "file" ? script : undefined;
  const root = (saved ? workspace.getWorkspaceFolder(saved) : workspace.workspaceFolders?.[0])?.uri.fsPath;
  const folder = saved ? path.dirname(saved.fsPath) : root;
  if (folder === undefined) throw new Error("Save the program in a folder first.");
  const existing = await new Detector().settingsFile(folder);
  const file = vscode.Uri.file(existing ?? path.join(root ?? folder, "ferrule.toml"));
  if (existing === undefined) {
    const creation = new vscode.WorkspaceEdit();
    creation.createFile(file, { ignoreIfExists: true });
    await workspace.applyEdit(creation);
  }
  return workspace.openTextDocument(file);
}

async function append(
  document: vscode.TextDocument,
  kind: PartKind,
  keys: Record<string, Answer>,
): Promise<void> {
  const name = path.basename(document.fileName);
  const hadUnsavedEdits = document.isDirty;
  const edit = new vscode.WorkspaceEdit();
  const end = document.lineAt(document.lineCount - 1).range.end;
  edit.insert(document.uri, end, appendix(name, document.getText(), kind, keys));
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error(`${name} could not be changed.`);
  const isSaved = !hadUnsavedEdits && (await document.save());
  const next = isSaved ? "Run the program" : "Save it and run the program";
  void vscode.window.showInformationMessage(`Added the part to ${name}. ${next} to see the part.`);
}

/** Asks for a part's kind and pins, and declares it at the end of the project's settings. */
export async function addPart(script: vscode.Uri | undefined): Promise<void> {
  const choices = Object.entries(KINDS).map(([part, facts]) => ({ ...facts, part: part as PartKind }));
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "The part to add" });
  if (!choice) return;
  const keys: Record<string, Answer> = {};
  for (const question of choice.questions) {
    const validateInput = (text: string): string | undefined =>
      parseAnswer(text, question) === undefined
        ? `Type a whole number from ${question.least} to ${question.most}${question.takesName ? ", or a name such as X1" : ""}.`
        : undefined;
    const answer = await vscode.window.showInputBox({
      title: choice.label,
      prompt: question.prompt,
      validateInput,
    });
    if (answer === undefined) return;
    keys[question.key] = parseAnswer(answer, question) ?? answer;
  }
  await append(await settingsOf(script), choice.part, keys);
}
