import * as vscode from "vscode";
import { showLine } from "../editors";
import type { Location, Profiled, RunEvent } from "../protocol";
import { isPython } from "../servedFiles";
import type { Server } from "../server";
import { Webview } from "../webview";
import { ProfileMarks, type Source } from "./marks";
import { type FromProfilePage, placeName, type ProfilePage } from "./messages";
import { linesOf, movedLines } from "./movedLines";

const MOST_CODE_SHOWN = 120;

/** Runs a file under the profiler, and shows the result in a webview and beside the lines. */
export class Profiler implements vscode.Disposable {
  private readonly view: Webview<ProfilePage>;
  private readonly subscriptions: vscode.Disposable;
  /** The file whose next run is a profiled one. */
  private requested?: vscode.Uri;
  /** `texts` has, by URI, the files as the run found them: the profile counts lines in those. */
  private latest?: { uri: vscode.Uri; page: ProfilePage; texts: Map<string, string>; sources: Source[] };
  private marks?: ProfileMarks;

  constructor(
    extension: vscode.Uri,
    private readonly server: Server,
  ) {
    this.view = new Webview(extension, "profile", "Profile", (message: FromProfilePage) =>
      this.answer(message),
    );
    this.subscriptions = vscode.Disposable.from(
      this.view,
      server.onProfile((profiled) => this.receive(profiled)),
      vscode.workspace.onDidOpenTextDocument((document) => this.remember(document)),
      vscode.commands.registerCommand("ferrule.showProfile", () => this.view.show()),
      vscode.commands.registerCommand("ferrule.clearProfile", () => this.clear()),
    );
  }

  async run(uri: vscode.Uri): Promise<void> {
    this.requested = uri;
    let started = false;
    try {
      started = await this.server.run(uri, { profile: true });
    } finally {
      if (!started) this.requested = undefined;
    }
  }

  handle(event: RunEvent): void {
    if (event.kind === "started" && this.requested) {
      this.hideMarks();
      const page = { script: event.script, boardTitle: event.boardTitle, running: true, code: {} };
      this.setLatest({ uri: this.requested, page, texts: new Map(), sources: [] });
      this.requested = undefined;
      for (const document of vscode.workspace.textDocuments) this.remember(document);
      this.view.show({ preserveFocus: true });
    } else if (event.kind === "ended" && this.latest?.page.running) {
      this.latest.page.running = false;
    } else return;
    this.post();
  }

  hideMarks(): void {
    this.marks?.dispose();
    this.marks = undefined;
  }

  dispose(): void {
    this.hideMarks();
    this.subscriptions.dispose();
  }

  private setLatest(latest: Profiler["latest"]): void {
    this.latest = latest;
    void vscode.commands.executeCommand("setContext", "ferrule.hasProfile", Boolean(latest));
  }

  private clear(): void {
    this.hideMarks();
    this.setLatest(undefined);
    this.view.dispose();
  }

  private remember(document: vscode.TextDocument): void {
    const key = document.uri.toString();
    if (this.latest?.page.running && isPython(document) && !this.latest.texts.has(key))
      this.latest.texts.set(key, document.getText());
  }

  private async receive({ profile, files }: Profiled): Promise<void> {
    const { latest } = this;
    if (!latest) return;
    latest.page.profile = profile;
    const reads = Object.entries(files).map(async ([name, address]): Promise<Source> => {
      const uri = vscode.Uri.parse(address);
      return { uri, name, lines: linesOf(latest.texts.get(uri.toString()) ?? (await savedText(uri))) };
    });
    latest.sources = await Promise.all(reads);
    if (this.latest !== latest) return;
    for (const at of profile.lines) {
      const code = latest.sources.find(({ name }) => name === at.file)?.lines[at.line - 1];
      if (code !== undefined) latest.page.code[placeName(at)] = code.trim().slice(0, MOST_CODE_SHOWN);
    }
    this.marks = new ProfileMarks(profile, latest.sources);
    this.post();
  }

  private post(): void {
    if (this.latest) this.view.post(this.latest.page);
  }

  private async answer(message: FromProfilePage): Promise<void> {
    switch (message.kind) {
      case "ready":
        this.post();
        return;
      case "run":
        if (this.latest) await vscode.commands.executeCommand("ferrule.profileCurrentFile", this.latest.uri);
        return;
      case "stop":
        return this.server.stopRun();
      case "clear":
        this.clear();
        return;
      case "open":
        return this.open(message.at);
    }
  }

  /** A line that has been edited since is found by the nearest one above it that has not. */
  private async open({ file, line }: Location): Promise<void> {
    const source = this.latest?.sources.find(({ name }) => name === file);
    if (!source) return;
    const document = await vscode.workspace.openTextDocument(source.uri);
    const moves = [...movedLines(source.lines, linesOf(document.getText()))];
    const [from, to] = moves.findLast(([from]) => from < line) ?? [0, 0];
    await showLine(source.uri, line + to - from);
  }
}

async function savedText(uri: vscode.Uri): Promise<string> {
  return vscode.workspace.fs.readFile(uri).then(
    (bytes) => new TextDecoder().decode(bytes),
    () => "",
  );
}
