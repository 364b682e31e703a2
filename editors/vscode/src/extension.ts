import * as vscode from "vscode";
import { BoardPanel } from "./boardPanel";
import { BoardPicker } from "./boardPicker";
import { BytecodeView } from "./bytecodeView";
import { newProject } from "./newProject";
import type { RunEvent } from "./protocol";
import { hasPythonExtension, offerToTurnOffPythonServer } from "./pythonExtension";
import { RealBoard } from "./realBoard";
import { ReplTerminal } from "./replTerminal";
import { RunStatus } from "./runStatus";
import { RunTerminal } from "./runTerminal";
import { enableSetting, isApiFile, isPython, ServedFiles } from "./servedFiles";
import { Server } from "./server";

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const served = new ServedFiles();
  const server = (activeServer = new Server(context, served));
  const boardPicker = new BoardPicker(server);
  const boardPanel = new BoardPanel(context.extensionUri, server, runFile);
  const bytecode = new BytecodeView(server);
  const repl = new ReplTerminal(server);
  const realBoard = new RealBoard(server, context.workspaceState);
  const status = new RunStatus();
  const terminal = new RunTerminal({
    send: (input) => void server.sendRunInput(input),
    stop: () => void server.stopRun(),
  });

  function showRunEvent(event: RunEvent): void {
    terminal.handle(event);
    status.handle(event);
    boardPanel.handle(event);
  }

  /** Asking for a served file's board is also what starts the server. */
  async function followActiveFile(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    const python = document && isPython(document) && !isApiFile(document.uri) ? document.uri : undefined;
    const file = python && served.has(python) ? python : undefined;
    // In an ordinary Python project the play button belongs to the Python extension, if there is one.
    const offersRun = file ?? (python && enableSetting(python) === "auto" && !hasPythonExtension());
    void vscode.commands.executeCommand("setContext", "ferrule.offersRun", Boolean(offersRun));
    if (file) void offerToTurnOffPythonServer(context.workspaceState);
    await boardPicker.showFor(file);
  }

  /** The editor's title button passes its own file, which may not be the active one. */
  async function runFile(clicked: unknown): Promise<void> {
    const document =
      clicked instanceof vscode.Uri
        ? await vscode.workspace.openTextDocument(clicked)
        : vscode.window.activeTextEditor?.document;
    if (!document || !isPython(document)) {
      void vscode.window.showErrorMessage("Open a MicroPython file to run it.");
      return;
    }
    served.add(document.uri);
    await server.run(document.uri);
  }

  async function showBytecode(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (document && isPython(document)) await bytecode.show(document.uri);
    else void vscode.window.showErrorMessage("Open a MicroPython file to see its bytecode.");
  }

  context.subscriptions.push(
    served,
    boardPanel,
    boardPicker,
    bytecode,
    repl,
    realBoard,
    status,
    terminal,
    server.onRunEvent(showRunEvent),
    server.onDidStop(() => {
      if (status.running)
        showRunEvent({ kind: "ended", exitCode: null, summary: "Stopped with the server." });
    }),
    server.onDidReconfigure(followActiveFile),
    served.onDidChange(followActiveFile),
    vscode.window.onDidChangeActiveTextEditor(followActiveFile),
    vscode.window.registerTerminalLinkProvider(terminal),
    vscode.commands.registerCommand("ferrule.runCurrentFile", runFile),
    vscode.commands.registerCommand("ferrule.stopProgram", () => {
      realBoard.stop();
      return server.stopRun();
    }),
    vscode.commands.registerCommand("ferrule.openRepl", () => repl.open()),
    vscode.commands.registerTextEditorCommand(
      "ferrule.runSelection",
      (editor) => void repl.runSelection(editor),
    ),
    vscode.commands.registerCommand("ferrule.newProject", () => newProject(server)),
    vscode.commands.registerCommand("ferrule.showBytecode", showBytecode),
    vscode.commands.registerCommand("ferrule.showBoard", () => boardPanel.show()),
    vscode.commands.registerCommand("ferrule.addPart", () => boardPanel.addPart()),
    vscode.commands.registerCommand("ferrule.selectBoard", () => boardPicker.pick()),
    vscode.commands.registerCommand("ferrule.restartServer", () => server.restart()),
  );
  void followActiveFile();
}

export async function deactivate(): Promise<void> {
  await activeServer?.shutDown();
}
