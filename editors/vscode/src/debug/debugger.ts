import * as vscode from "vscode";
import { DEBUG_TYPE, RUN_EVENT, RUN_INPUT, type RunEvent, type RunInput } from "../protocol";
import type { ServedFiles } from "../servedFiles";
import { mayRunCode, type Server } from "../server";
import { inlineValues } from "./inlineValues";
import { hasLaunchConfiguration, launchOf, launchProvider, onDisk } from "./launch";

const HINT_MS = 8000;
const RESUMING = new Set(["continue", "next", "stepIn", "stepOut", "stepBack", "reverseContinue"]);

type AdapterMessage =
  { type: "event"; event: string; body?: unknown } | { type: "response"; command: string; success: boolean };

/** Starts `ferrule dap`, and passes on what the latest session says of its board. */
export class Debugger implements vscode.Disposable {
  private readonly runEvents = new vscode.EventEmitter<RunEvent>();
  readonly onRunEvent = this.runEvents.event;
  private readonly subscriptions: vscode.Disposable;
  private readonly sessions = new Set<vscode.DebugSession>();
  /** The one whose program is running and shown. */
  private followed?: vscode.DebugSession;
  /** There only during a session: a provider for Python would change what other debuggers show. */
  private inlineValues?: vscode.Disposable;
  private activeFile: "served" | "otherPython" | "other" = "other";

  constructor(
    server: Server,
    private readonly served: ServedFiles,
  ) {
    const { debug } = vscode;
    this.subscriptions = vscode.Disposable.from(
      this.runEvents,
      debug.registerDebugConfigurationProvider(DEBUG_TYPE, launchProvider),
      debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
        createDebugAdapterDescriptor: async () => {
          await server.stopRun();
          return new vscode.DebugAdapterExecutable(server.program(), ["dap"]);
        },
      }),
      debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
        createDebugAdapterTracker: (session) => ({
          onWillStartSession: () => this.begin(session),
          onDidSendMessage: (message: AdapterMessage) => this.overhear(session, message),
        }),
      }),
      debug.onDidTerminateDebugSession((session) => this.finish(session)),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("launch")) void this.claimKeys();
      }),
    );
  }

  get isRunning(): boolean {
    return this.followed !== undefined;
  }

  async start(script: vscode.Uri): Promise<void> {
    const file = (await mayRunCode()) ? await onDisk(script) : undefined;
    if (!file) return;
    this.served.add(file);
    await this.stop();
    await this.follow("served");
    await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), launchOf(file));
  }

  /** Its last event has been passed on before this first waits. */
  async stop(): Promise<void> {
    const session = this.followed;
    if (!session) return;
    this.letGo();
    await vscode.debug.stopDebugging(session);
  }

  async sendInput(input: RunInput): Promise<void> {
    await this.followed?.customRequest(RUN_INPUT, input);
  }

  async follow(activeFile: Debugger["activeFile"]): Promise<void> {
    this.activeFile = activeFile;
    await this.claimKeys();
  }

  dispose(): void {
    this.inlineValues?.dispose();
    this.subscriptions.dispose();
  }

  /** VS Code gives F5 to the debuggers of a language, and this one is for only some of Python's files. */
  private async claimKeys(): Promise<void> {
    const isWanted = this.sessions.size > 0 || hasLaunchConfiguration(DEBUG_TYPE);
    const keys = {
      "ferrule.debugsByDefault": this.activeFile === "served" && !hasLaunchConfiguration(),
      "ferrule.leavesDebugging": this.activeFile === "otherPython" && !isWanted,
    };
    const settings = Object.entries(keys).map(async (entry) =>
      vscode.commands.executeCommand("setContext", ...entry),
    );
    await Promise.all(settings);
  }

  private begin(session: vscode.DebugSession): void {
    this.sessions.add(session);
    this.inlineValues ??= vscode.languages.registerInlineValuesProvider("python", inlineValues);
    void this.claimKeys();
  }

  private finish(session: vscode.DebugSession): void {
    if (session === this.followed) this.letGo();
    if (!this.sessions.delete(session) || this.sessions.size > 0) return;
    this.inlineValues?.dispose();
    this.inlineValues = undefined;
    void this.claimKeys();
  }

  private letGo(): void {
    this.followed = undefined;
    this.runEvents.fire({ kind: "ended", exitCode: null, summary: "Stopped." });
  }

  private overhear(session: vscode.DebugSession, message: AdapterMessage): void {
    const event = runEventOf(message);
    if (event?.kind === "started") this.followed = session;
    if (!event || session !== this.followed) return;
    if (event.kind === "ended") this.followed = undefined;
    if (event.kind === "reading") {
      vscode.window.setStatusBarMessage(
        "The program waits for input. Type it in the Debug Console.",
        HINT_MS,
      );
      void vscode.commands.executeCommand("workbench.panel.repl.view.focus", { preserveFocus: true });
    }
    this.runEvents.fire(event);
  }
}

function runEventOf(message: AdapterMessage): RunEvent | undefined {
  if (message.type === "response")
    return message.success && RESUMING.has(message.command) ? { kind: "resumed" } : undefined;
  if (message.event === "stopped") return { kind: "paused" };
  return message.event === RUN_EVENT ? (message.body as RunEvent) : undefined;
}
