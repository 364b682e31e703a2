import * as vscode from "vscode";
import { BoardPanel } from "./boardPanel";
import { BoardPicker } from "./boardPicker";
import { BytecodeView } from "./bytecodeView";
import { Debugger } from "./debug/debugger";
import { commandTarget, refusesLua } from "./editors";
import { newProject } from "./newProject";
import { Profiler } from "./profile/profiler";
import type { RunEvent } from "./protocol";
import { hasPythonExtension, offerToTurnOffPythonServer } from "./pythonExtension";
import { RealBoard } from "./realBoard";
import { ReplTerminal } from "./replTerminal";
import { RunStatus } from "./runStatus";
import { RunTerminal } from "./runTerminal";
import { enableSetting, isApiFile, isLua, isPython, isScript, ServedFiles } from "./servedFiles";
import { Server } from "./server";

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const served = new ServedFiles();
  const server = (activeServer = new Server(context, served));
  const boardPicker = new BoardPicker(server);
  const debugging = new Debugger(server, served);
  const boardPanel = new BoardPanel(context.extensionUri, {
    run: runFile,
    stop: stopProgram,
    send: (input) => (debugging.isRunning ? debugging.sendInput(input) : server.sendRunInput(input)),
  });
  const bytecode = new BytecodeView(server);
  const profiler = new Profiler(context.extensionUri, server);
  const repl = new ReplTerminal(server);
  const realBoard = new RealBoard(server, context.workspaceState);
  const status = new RunStatus();
  const terminal = new RunTerminal({
    send: (input) => void server.sendRunInput(input),
    stop: () => void server.stopRun(),
  });

  /** There is one board to show, so a run and the debugger each end the other. */
  function showRunEvent(event: RunEvent): void {
    if (event.kind === "started") void debugging.stop();
    terminal.handle(event);
    profiler.handle(event);
    if (!debugging.isRunning) showBoardEvent(event);
  }

  function showBoardEvent(event: RunEvent): void {
    status.handle(event);
    boardPanel.handle(event);
  }

  async function stopProgram(): Promise<void> {
    await Promise.all([debugging.stop(), server.stopRun()]);
  }

  /** Asking for a served file's board is also what starts the server. */
  async function followActiveFile(): Promise<void> {
    const active = vscode.window.activeTextEditor?.document;
    const script = active && isScript(active) && !isApiFile(active.uri) ? active : undefined;
    const isServed = script !== undefined && served.has(script.uri);
    // In an ordinary Python project the play button belongs to the Python extension, if there is one.
    const isUnclaimed =
      script && isPython(script) && enableSetting(script.uri) === "auto" && !hasPythonExtension();
    void vscode.commands.executeCommand("setContext", "ferrule.offersRun", isServed || Boolean(isUnclaimed));
    void debugging.follow(!script || !isPython(script) ? "other" : isServed ? "served" : "otherPython");
    if (isServed && isLua(script)) void boardPicker.offerNodeMcu(script, context.workspaceState);
    else if (isServed) void offerToTurnOffPythonServer(context.workspaceState);
    await boardPicker.showFor(isServed ? script.uri : undefined);
  }

  async function runFile(clicked: unknown): Promise<void> {
    const document = await commandTarget(clicked);
    if (!document || !isScript(document)) {
      void vscode.window.showErrorMessage("Open a MicroPython or Lua file to run it.");
      return;
    }
    served.add(document.uri);
    await server.run(document.uri);
  }

  /** A command that runs a file in a way that Lua lacks. */
  function forPython(feature: string, start: (file: vscode.Uri) => Promise<void>) {
    return async (clicked: unknown): Promise<void> => {
      const document = await commandTarget(clicked);
      if (refusesLua(feature, document)) return;
      if (!document || !isPython(document)) {
        void vscode.window.showErrorMessage(`${feature} needs a MicroPython file. Open one first.`);
        return;
      }
      served.add(document.uri);
      await start(document.uri);
    };
  }

  async function showBytecode(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (document && isScript(document)) await bytecode.show(document.uri);
    else void vscode.window.showErrorMessage("Open a MicroPython or Lua file to see its bytecode.");
  }

  context.subscriptions.push(
    served,
    boardPanel,
    boardPicker,
    bytecode,
    debugging,
    profiler,
    repl,
    realBoard,
    status,
    terminal,
    server.onRunEvent(showRunEvent),
    debugging.onRunEvent((event) => {
      // They stand where the variables' values will.
      if (event.kind === "started") profiler.hideMarks();
      showBoardEvent(event);
    }),
    server.onDidStop(() => {
      if (status.running && !debugging.isRunning)
        showRunEvent({ kind: "ended", exitCode: null, summary: "Stopped with the server." });
    }),
    server.onDidReconfigure(followActiveFile),
    served.onDidChange(followActiveFile),
    vscode.window.onDidChangeActiveTextEditor(followActiveFile),
    vscode.window.registerTerminalLinkProvider(terminal),
    vscode.commands.registerCommand("ferrule.runCurrentFile", runFile),
    vscode.commands.registerCommand(
      "ferrule.debugCurrentFile",
      forPython("The debugger", (file) => debugging.start(file)),
    ),
    vscode.commands.registerCommand(
      "ferrule.profileCurrentFile",
      forPython("The profiler", (file) => profiler.run(file)),
    ),
    vscode.commands.registerCommand("ferrule.stopProgram", () => {
      realBoard.stop();
      return stopProgram();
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
