import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  type Middleware,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import {
  type Boards,
  BOARDS_REQUEST,
  PROFILE_NOTIFICATION,
  type Profiled,
  RUN_COMMAND,
  RUN_EVENT,
  RUN_INPUT,
  type RunEvent,
  type RunInput,
  STOP_COMMAND,
} from "./protocol";
import { DOCUMENT_SELECTOR, type ServedFiles } from "./servedFiles";

const CAPABILITIES: StaticFeature = {
  fillClientCapabilities(capabilities) {
    // Asks for a run's events rather than log messages.
    capabilities.experimental = { ferruleRunTerminal: true };
    // Only pushed ones pass through `handleDiagnostics`, which holds back those of files that are not served.
    delete capabilities.textDocument?.diagnostic;
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

function serverSettings(): { board?: string; diagnostics?: string; network?: boolean } {
  const settings = vscode.workspace.getConfiguration("ferrule");
  return {
    board: settings.get("board"),
    diagnostics: settings.get("diagnostics"),
    network: settings.get("network"),
  };
}

export async function mayRunCode(): Promise<boolean> {
  if (vscode.workspace.isTrusted) return true;
  const manage = "Manage Workspace Trust";
  const answer = await vscode.window.showWarningMessage(
    "Ferrule runs code only in a trusted workspace.",
    manage,
  );
  if (answer === manage) await vscode.commands.executeCommand("workbench.trust.manage");
  return false;
}

/** The connection to `ferrule lsp`, which starts when it is first needed. */
export class Server {
  private readonly runEvents = new vscode.EventEmitter<RunEvent>();
  readonly onRunEvent = this.runEvents.event;
  private readonly profiles = new vscode.EventEmitter<Profiled>();
  readonly onProfile = this.profiles.event;
  private readonly stops = new vscode.EventEmitter<void>();
  readonly onDidStop = this.stops.event;
  private readonly reconfigurations = new vscode.EventEmitter<void>();
  /** The server has been told of new settings or files, so a file's board may have changed. */
  readonly onDidReconfigure = this.reconfigurations.event;
  private readonly log = vscode.window.createOutputChannel("Ferrule", { log: true });
  /** The server's diagnostics for every file, kept for when a file turns out to be a board's. */
  private readonly diagnostics = new Map<string, vscode.Diagnostic[]>();
  private connection?: { client: LanguageClient; started: Promise<void> };

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly served: ServedFiles,
  ) {
    context.subscriptions.push(
      this.log,
      served.onDidChange(() => this.showDiagnostics()),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (!this.connection || !change.affectsConfiguration("ferrule")) return;
        if (change.affectsConfiguration("ferrule.serverPath")) return this.restart();
        const settings = { ferrule: serverSettings() };
        await (await this.client()).sendNotification(DidChangeConfigurationNotification.type, { settings });
      }),
    );
  }

  async client(): Promise<LanguageClient> {
    const { client, started } = (this.connection ??= this.connect());
    await started;
    return client;
  }

  /** The path of `ferrule`. */
  program(): string {
    const bundled = this.context.asAbsolutePath(`dist/ferrule${process.platform === "win32" ? ".exe" : ""}`);
    return vscode.workspace.getConfiguration("ferrule").get<string>("serverPath") || bundled;
  }

  async boards(file?: vscode.Uri): Promise<Boards> {
    return (await this.client()).sendRequest(BOARDS_REQUEST, { uri: file?.toString() });
  }

  /** Tells whether the program was started. */
  async run(uri: vscode.Uri, options: { profile?: boolean } = {}): Promise<boolean> {
    if (!(await mayRunCode())) return false;
    await this.execute(RUN_COMMAND, [uri.toString(), options]);
    return true;
  }

  async stopRun(): Promise<void> {
    await this.execute(STOP_COMMAND, []);
  }

  async sendRunInput(input: RunInput): Promise<void> {
    await (await this.client()).sendNotification(RUN_INPUT, input);
  }

  async restart(): Promise<void> {
    await this.shutDown();
    await this.client();
  }

  async shutDown(): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    // The client has already shown why a server failed to start or to stop.
    await connection?.started.then(() => connection.client.dispose()).catch(() => undefined);
  }

  private async execute(command: string, args: unknown[]): Promise<void> {
    await (await this.client()).sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
  }

  private connect(): { client: LanguageClient; started: Promise<void> } {
    const client = new LanguageClient(
      "ferrule",
      "Ferrule",
      { command: this.program(), args: ["lsp"] },
      {
        documentSelector: DOCUMENT_SELECTOR,
        initializationOptions: serverSettings,
        outputChannel: this.log,
        middleware: this.middleware(),
      },
    );
    client.registerFeature(CAPABILITIES);
    client.onNotification(RUN_EVENT, (event: RunEvent) => this.runEvents.fire(event));
    client.onNotification(PROFILE_NOTIFICATION, (profiled: Profiled) => this.profiles.fire(profiled));
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Stopped) return;
      this.diagnostics.clear();
      this.stops.fire();
    });
    return { client, started: client.start() };
  }

  /** The server sees every Python and Lua file, but what it says of those that are not a board's is held back. */
  private middleware(): Middleware {
    return {
      handleDiagnostics: (uri, diagnostics, show) => {
        if (diagnostics.length > 0) this.diagnostics.set(uri.toString(), diagnostics);
        else this.diagnostics.delete(uri.toString());
        show(uri, this.served.has(uri) ? diagnostics : []);
      },
      sendRequest: async (type, params, token, send) => {
        const uri = (params as { textDocument?: { uri: string } } | undefined)?.textDocument?.uri;
        const isServed = uri === undefined || (await this.served.willHave(vscode.Uri.parse(uri)));
        return isServed ? send(type, params, token) : (null as never);
      },
      sendNotification: async (type, send, params) => {
        await send(type, params);
        const method = typeof type === "string" ? type : type.method;
        if (method === "initialized" || method.startsWith("workspace/didChange"))
          this.reconfigurations.fire();
      },
      // The code lens calls the server's command directly.
      executeCommand: async (command, args, send): Promise<unknown> =>
        command !== RUN_COMMAND || (await mayRunCode()) ? send(command, args) : undefined,
    };
  }

  private showDiagnostics(): void {
    for (const [key, diagnostics] of this.diagnostics) {
      const uri = vscode.Uri.parse(key);
      this.connection?.client.diagnostics?.set(uri, this.served.has(uri) ? diagnostics : []);
    }
  }
}
