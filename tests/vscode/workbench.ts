/** Real VS Code with the built extension: code-server, seen through Chromium. */

import { createVSIX } from "@vscode/vsce";
import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import which from "which";

export const REPOSITORY = path.resolve(__dirname, "../..");
const PATIENCE_MS = 90_000;
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.scrollBeyondLastLine": false,
  "editor.stickyScroll.enabled": false,
  // Typed text must arrive as typed.
  "editor.acceptSuggestionOnEnter": "off",
  "editor.acceptSuggestionOnCommitCharacter": false,
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "editor.autoIndent": "none",
  "editor.quickSuggestions": { other: "off" },
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  // The other renderer draws on a canvas, which has no text to read.
  "terminal.integrated.gpuAcceleration": "off",
  "window.dialogStyle": "custom",
  "window.title": "${activeEditorShort}${separator}${rootName}",
  "workbench.colorTheme": "Dark Modern",
  "workbench.editor.enablePreview": false,
  "workbench.preferredDarkColorTheme": "Dark Modern",
  "workbench.preferredLightColorTheme": "Light Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** Tries until `attempt` stops throwing: on a loaded machine any step can be late. */
export async function eventually<T>(attempt: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

async function writeFiles(folder: string, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await writeFile(path.join(folder, name), text);
  }
}

function listeningUrl(server: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    assert(server.stdout);
    server.on("error", reject).on("exit", () => reject(new Error("code-server ended before it listened")));
    createInterface(server.stdout).on("line", (line) => {
      const url = /listening on (http:\S+)/.exec(line)?.[1];
      if (url) resolve(url);
    });
  });
}

export interface Options {
  trustEverything?: boolean;
  /** The files of another extension to install. */
  neighbour?: Record<string, string>;
}

export class Workbench {
  private constructor(
    private readonly home: string,
    private readonly server: ChildProcess,
    private readonly url: string,
    private readonly browser: Browser,
  ) {}

  /** `CODE_SERVER` and `CHROMIUM` name the programs if they are not on `PATH`. */
  static async start({ trustEverything = true, neighbour }: Options = {}): Promise<Workbench> {
    const codeServer = await which(process.env.CODE_SERVER ?? "code-server");
    const executablePath = await which(process.env.CHROMIUM ?? "chromium");
    const home = await mkdtemp(path.join(tmpdir(), "ferrule-vscode-"));
    await writeFiles(home, { "data/User/settings.json": JSON.stringify(SETTINGS) });
    const env = {
      ...process.env,
      // Extensions activate only on the Node that comes with code-server.
      PATH: `${path.dirname(codeServer)}${path.delimiter}${process.env.PATH ?? ""}`,
      XDG_CACHE_HOME: home,
      XDG_CONFIG_HOME: home,
      XDG_DATA_HOME: home,
      EXTENSIONS_GALLERY: "{}",
    };
    const folders = [
      "--user-data-dir",
      path.join(home, "data"),
      "--extensions-dir",
      path.join(home, "extensions"),
    ];
    const packages = [path.join(REPOSITORY, "editors/vscode/ferrule.vsix")];
    if (neighbour) {
      const [cwd, packagePath] = [path.join(home, "neighbour"), path.join(home, "neighbour.vsix")];
      await writeFiles(cwd, neighbour);
      const leniency = { allowMissingRepository: true, skipLicense: true, dependencies: false };
      await createVSIX({ cwd, packagePath, ...leniency });
      packages.push(packagePath);
    }
    execFileSync(codeServer, [...folders, ...packages.flatMap((vsix) => ["--install-extension", vsix])], {
      env,
    });

    const browser = await chromium.launch({
      executablePath,
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    const options = ["--auth=none", "--bind-addr=127.0.0.1:0"];
    const disabled = [
      "telemetry",
      "update-check",
      "proxy",
      ...(trustEverything ? ["workspace-trust"] : []),
    ].map((name) => `--disable-${name}`);
    const server = spawn(codeServer, [...folders, ...options, ...disabled], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    return new Workbench(home, server, await listeningUrl(server), browser);
  }

  /** Opens a new folder with these files in a window of its own. */
  async openProject(name: string, files: Record<string, string>): Promise<Window> {
    const folder = path.join(this.home, name);
    await writeFiles(folder, files);
    const page = await this.browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${this.url}?folder=${encodeURIComponent(folder)}`);
    await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
    return new Window(page, folder);
  }

  async close(): Promise<void> {
    await this.browser.close();
    assert(this.server.pid);
    const ended = once(this.server, "exit");
    process.kill(-this.server.pid, "SIGKILL");
    await ended;
    await rm(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

export class Window {
  readonly problems: Locator;
  readonly terminalRows: Locator;
  readonly notifications: Locator;
  /** The page in the one webview that is open. */
  readonly webview: FrameLocator;

  constructor(
    readonly page: Page,
    readonly folder: string,
  ) {
    this.problems = page.locator(".markers-panel .monaco-list-row");
    this.terminalRows = page.locator(".terminal-wrapper.active .xterm-rows > div");
    this.notifications = page.locator(".notification-list-item-message");
    this.webview = page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  /** An item of the status bar; the extension's are `ferrule.ferrule.NAME`. */
  status(id: string): Locator {
    return this.page.locator(`.statusbar-item[id="${id}"]`);
  }

  /** Chooses from the list that is open. */
  async choose(label: string): Promise<void> {
    const name = this.page.locator(".quick-input-list .label-name").getByText(label, { exact: true });
    await name.first().click({ timeout: 5000 });
  }

  /** Runs a command. The palette lists only those that were enabled when it opened, hence the retries. */
  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  async open(file: string): Promise<void> {
    await this.quickOpen(file, path.basename(file));
    await this.expect(this.page.locator(".tab.active"), path.basename(file));
    await this.page.locator(".editor-instance .monaco-editor.focused").waitFor();
  }

  /** Types at the end of the open file. */
  async append(text: string): Promise<void> {
    // A click does not always move the focus, as when a code lens appears under it.
    await eventually(async () => {
      await this.page.locator(".editor-instance .view-lines").click({ position: { x: 400, y: 5 } });
      await this.page.locator(".editor-instance .monaco-editor.focused").waitFor({ timeout: 1000 });
    });
    await this.page.keyboard.press("Control+End");
    await this.page.keyboard.type(text);
  }

  /** Waits until the text of `parts`, one to a line, holds `expected`. */
  async expect(parts: Locator, expected: string | RegExp): Promise<void> {
    await eventually(async () => {
      const lines = (await parts.allTextContents()).map((line) => line.replaceAll("\u00a0", " ").trimEnd());
      const text = lines.join("\n");
      const found = typeof expected === "string" ? text.includes(expected) : expected.test(text);
      assert(found, `expected ${String(expected)} in:\n${text}`);
    });
  }

  async expectErrorCount(count: number): Promise<void> {
    await this.expect(this.status("status.problems"), new RegExp(`^\\s*${count}\\s`));
  }

  /** Ctrl-clicks text in the terminal until `opened` holds: a link exists only once the mouse is over it. */
  async followLink(text: string, opened: string): Promise<void> {
    await eventually(async () => {
      const row = await this.terminalRows.filter({ hasText: text }).last().boundingBox();
      assert(row);
      await this.page.mouse.move(row.x + 100, row.y + 3 * row.height);
      await this.page.mouse.move(row.x + 100, row.y + row.height / 2, { steps: 3 });
      await this.page.getByText("Open this line").waitFor({ timeout: 5000 });
      await this.page.keyboard.down("Control");
      await this.page.mouse.down();
      await this.page.mouse.up();
      await this.page.keyboard.up("Control");
      await this.page.locator(".tab.active", { hasText: opened }).waitFor({ timeout: 5000 });
    });
  }

  async picture(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(REPOSITORY, "target/vscode", `${name}.png`) });
  }

  /** Needs a webview, which is the last to take a new theme. */
  async pictureInBothThemes(name: string): Promise<void> {
    for (const [theme, next] of [
      ["dark", "light"],
      ["light", "dark"],
    ] as const) {
      await this.picture(`${name}-${theme}`);
      await this.command("Preferences: Toggle between Light/Dark Themes");
      await this.webview.locator(`body.vscode-${next}`).waitFor();
    }
  }

  private async quickOpen(query: string, label: string): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, { timeout: 5000 });
      await this.choose(label).catch(async (error: unknown) => {
        await this.page.keyboard.press("Escape");
        throw error;
      });
    });
  }
}
