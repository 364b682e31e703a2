import path from "node:path";
import * as vscode from "vscode";
import { refusesLua } from "../editors";
import { DEBUG_TYPE } from "../protocol";
import { isPython, isScript } from "../servedFiles";
import { mayRunCode } from "../server";

/** The program goes as a URI, in which nothing in its name can pass for a `${variable}`. */
export function launchOf(file: vscode.Uri): vscode.DebugConfiguration {
  return {
    type: DEBUG_TYPE,
    request: "launch",
    name: "Ferrule: Current File",
    program: file.toString(),
  };
}

export function hasLaunchConfiguration(type?: string): boolean {
  return [undefined, ...(vscode.workspace.workspaceFolders ?? [])].some((folder) =>
    vscode.workspace
      .getConfiguration("launch", folder)
      .get<Partial<vscode.DebugConfiguration>[]>("configurations", [])
      .some((configuration) => type === undefined || configuration.type === type),
  );
}

/** The file on disk, for which a new one must first be given a name. */
export async function onDisk(file: vscode.Uri): Promise<vscode.Uri | undefined> {
  return file.scheme === "untitled" ? vscode.workspace.save(file) : file;
}

/** The debugger reads the disk, and its lines must be those in the editor whatever `debug.saveBeforeStart` is. */
async function saveSources(): Promise<boolean> {
  const isRead = (document: vscode.TextDocument): boolean =>
    !document.isUntitled && (isPython(document) || /\/(ferrule|pyproject)\.toml$/.test(document.uri.path));
  const unsaved = vscode.workspace.textDocuments.filter((document) => document.isDirty && isRead(document));
  return (await Promise.all(unsaved.map((document) => Promise.resolve(document.save())))).every(Boolean);
}

/** Completes a launch from the open file and the settings, so that it needs no `launch.json`. */
export const launchProvider: vscode.DebugConfigurationProvider = {
  async resolveDebugConfiguration(_folder, configuration) {
    if (!(await mayRunCode())) return undefined;
    if (configuration.program !== undefined) return configuration;
    // A panel may have the focus.
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const editors = activeTextEditor ? [activeTextEditor, ...visibleTextEditors] : visibleTextEditors;
    const document = editors.find(({ document }) => isScript(document))?.document;
    if (refusesLua("The debugger", document)) return undefined;
    if (!document) throw new Error("Open a MicroPython file to debug it.");
    const file = await onDisk(document.uri);
    return file && { ...launchOf(file), ...configuration };
  },

  async resolveDebugConfigurationWithSubstitutedVariables(folder, configuration) {
    if (!(await saveSources()))
      throw new Error("The program was not started, since a file could not be saved.");
    const settings = vscode.workspace.getConfiguration("ferrule");
    const workspace = folder?.uri.fsPath;
    const { program, cwd } = configuration;
    const isRelative =
      typeof program === "string" && !program.startsWith("file:") && !path.isAbsolute(program);
    const fromWorkspace = (name: string): string => path.resolve(workspace ?? "", name);
    return {
      board: settings.get<string>("board"),
      net: settings.get<boolean>("network"),
      workspace,
      ...configuration,
      // The adapter's own current folder means nothing to the user.
      ...(typeof cwd === "string"
        ? { cwd: fromWorkspace(cwd) }
        : isRelative && { program: fromWorkspace(program) }),
    };
  },
};
