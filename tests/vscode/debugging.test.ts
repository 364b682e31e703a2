/** The debugger, and the board panel beside it. */

import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Locator } from "playwright-core";
import { inProject, RUN } from "./scenario";
import { eventually, type Window } from "./workbench";

const variables = ({ page }: Window): Locator => page.locator(".debug-variables .monaco-list-row");
const consoleRows = ({ page }: Window): Locator => page.locator(".repl .monaco-list-row");
const toolbar = ({ page }: Window): Locator => page.locator(".debug-toolbar");

async function press(window: Window, button: string): Promise<void> {
  await toolbar(window).locator(`[aria-label^="${button}"]:not(.disabled)`).click();
}

async function expectPausedAt(window: Window, line: number): Promise<void> {
  const topFrame = window.page.locator(".debug-call-stack .stack-frame .line-number").first();
  await window.expect(topFrame, new RegExp(`^${line}:`));
}

/** The key does nothing until the extension has recognised the file, which is when it shows the board. */
async function breakAt(window: Window, line: number): Promise<void> {
  const { page } = window;
  await window.status("ferrule.ferrule.board").waitFor();
  await page.keyboard.press("Control+Home");
  for (let down = 1; down < line; down++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("F9");
  await page.locator(".glyph-margin-widgets .codicon-debug-breakpoint").waitFor();
}

const BEACON = {
  "ferrule.toml":
    '[[parts]]\nkind = "led"\nid = "lamp"\npin = 15\n\n[[parts]]\nkind = "button"\nid = "key"\npin = 14\n',
  "main.py": `import time
from machine import Pin

lamp = Pin(15, Pin.OUT)
key = Pin(14, Pin.IN, Pin.PULL_UP)

def flash(count, ms):
    lit = 0
    for n in range(count):
        lamp.on()
        time.sleep_ms(ms)
        lit += ms
        lamp.off()
        time.sleep_ms(ms)
    return lit

print("lit for", flash(4, 400))
while key.value():
    time.sleep_ms(10)
print("pressed")
`,
};

// `debugger-dark.png` is `docs/images/debugger.png`.
inProject("set a breakpoint, step and step back", BEACON, async (window) => {
  const { page, webview } = window;
  const clock = webview.getByRole("region", { name: "Timeline" }).locator(".note");
  const code = page.locator(".editor-instance .view-line");
  await page.setViewportSize({ width: 1400, height: 860 });
  await window.open("main.py");
  await breakAt(window, 11);
  await page.keyboard.press("F5");
  await expectPausedAt(window, 11);
  await window.expect(variables(window), /count =\s*4\nms =\s*400/);
  await window.expect(code, /time\.sleep_ms\(ms\).*ms.=.400/);

  await window.command("Ferrule: Show Board");
  await webview.getByText("main.py is paused").waitFor();
  await webview.getByLabel("lamp is lit").waitFor();
  for (const line of [12, 13, 14]) {
    await press(window, "Step Over");
    await expectPausedAt(window, line);
  }
  await window.expect(variables(window), /lit =\s*400/);
  await webview.getByLabel("lamp is dark").waitFor();
  await window.expect(clock, "0.4 s");

  for (const line of [13, 12, 11]) {
    await press(window, "Step Back");
    await expectPausedAt(window, line);
  }
  await window.expect(variables(window), /lit =\s*0/);
  await webview.getByLabel("lamp is lit").waitFor();
  await webview.getByLabel("GPIO15 OUT high").waitFor();
  await window.expect(clock, "0.0 s");

  for (const [button, n] of [
    ["Continue", 1],
    ["Continue", 2],
    ["Continue", 3],
    ["Reverse", 2],
  ] as const) {
    await press(window, button);
    await window.expect(variables(window), new RegExp(`^n =\\s*${n}`, "m"));
  }
  await window.expect(clock, "1.6 s");
  await press(window, "Step Over");
  await window.expect(clock, "2.0 s");
  await window.expect(code, /lit \+= ms.*lit.=.800/);
  await page.mouse.move(0, 0);
  await page.getByText("Load More Stack Frames").waitFor({ state: "hidden" });
  await window.pictureInBothThemes("debugger");
  await window.expect(clock, "2.0 s");

  await window.command("Remove All Breakpoints");
  await press(window, "Continue");
  await window.expect(consoleRows(window), "lit for 1600");
  await webview.getByText("main.py is running").waitFor();
  await webview.getByRole("button", { name: "Press key" }).hover();
  await page.mouse.down();
  await window.expect(consoleRows(window), "pressed");
  await page.mouse.up();
  await webview.getByText("main.py has ended").waitFor();
});

const SCATTERED = {
  ".vscode/settings.json": JSON.stringify({ "ferrule.board": "esp32", "debug.saveBeforeStart": "none" }),
  "lib/units.py": "DOZEN = 12\n",
  "app/${it}.py": "import sys, units\n",
};

inProject("debug an unsaved file on the chosen board, and answer it", SCATTERED, async (window) => {
  const { keyboard } = window.page;
  await window.open("app/${it}.py");
  await window.append('print(sys.platform, units.DOZEN, input("Name? "))\nwhile True: input()\n');
  await window.command("Ferrule: Debug Current File");
  await window.expect(consoleRows(window), "Name?");
  await window.page.locator(".repl-input-wrapper").click();
  await window.page.locator(".repl-input-wrapper .monaco-editor.focused").waitFor();
  await keyboard.type("Ada\n");
  await window.expect(consoleRows(window), "esp32 12 Ada");

  await window.command(RUN);
  await window.expect(window.terminalRows, "Name?");
  await toolbar(window).waitFor({ state: "hidden" });
  await window.command("Debug: Start Debugging");
  await toolbar(window).waitFor();
  await window.status("ferrule.ferrule.stop").click();
  await toolbar(window).waitFor({ state: "hidden" });
  await window.status("ferrule.ferrule.stop").waitFor({ state: "hidden" });
});

inProject("name a new file, stop at its exception and restart", { "notes.txt": "" }, async (window) => {
  const { page } = window;
  const exception = page.locator(".exception-widget");
  await window.command("File: New Untitled Text File");
  await page.locator(".editor-instance .monaco-editor.focused").waitFor();
  await window.command("Change Language Mode");
  await eventually(async () => {
    await page.getByPlaceholder("Select Language Mode").fill("Python", { timeout: 5000 });
    await window.choose("Python");
  });
  await window.append("import sys\nparts = 0\nprint(6 // parts)");
  await window.command("Ferrule: Debug Current File");
  const dialog = page.locator(".quick-input-widget", { hasText: "Save As" });
  await eventually(async () =>
    assert.match(await dialog.locator(".quick-input-box input").inputValue(), /\.py$/),
  );
  await eventually(async () => {
    await dialog.getByText("OK", { exact: true }).click({ timeout: 5000 });
    await dialog.waitFor({ state: "hidden", timeout: 5000 });
  });
  await window.expect(exception, "ZeroDivisionError");
  await expectPausedAt(window, 3);

  await window.append("");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.type("print(parts[0])");
  await press(window, "Restart");
  await window.expect(exception, "TypeError");
});

/** Stands in for Microsoft's extensions: it has their name and a debugger for Python, which says when it is chosen. */
const PYTHON_EXTENSION = {
  "package.json": JSON.stringify({
    name: "python",
    publisher: "ms-python",
    version: "0.0.1",
    engines: { vscode: "^1.91.0" },
    main: "main.js",
    files: ["main.js"],
    activationEvents: ["onDebugResolve:desktop"],
    contributes: {
      breakpoints: [{ language: "python" }],
      debuggers: [{ type: "desktop", label: "Desktop Python", languages: ["python"] }],
    },
  }),
  "main.js": `const { debug, window } = require("vscode");
    exports.activate = () => debug.registerDebugConfigurationProvider("desktop", {
      resolveDebugConfiguration: () => void window.showInformationMessage("Desktop Python was chosen"),
    });`,
};
const MIXED = {
  "board/main.py": "import machine\nx = 1\n",
  "host/plot.py": "import sys\nprint(sys.argv[1:])\n",
};

inProject(
  "share F5 with another Python debugger",
  MIXED,
  async (window) => {
    const { keyboard } = window.page;
    await window.open("board/main.py");
    await window.expect(window.notifications, "reports false errors in MicroPython");
    await breakAt(window, 2);
    await keyboard.press("F5");
    await expectPausedAt(window, 2);
    await press(window, "Stop");
    await toolbar(window).waitFor({ state: "hidden" });

    await window.open("host/plot.py");
    await window.status("ferrule.ferrule.board").waitFor({ state: "hidden" });
    await keyboard.press("F5");
    await window.expect(window.notifications, "Desktop Python was chosen");

    // A `launch.json` has the last word.
    const launch = {
      type: "ferrule",
      request: "launch",
      name: "Plot",
      program: "host/plot.py",
      args: ["a b"],
    };
    await mkdir(path.join(window.folder, ".vscode"), { recursive: true });
    await writeFile(
      path.join(window.folder, ".vscode/launch.json"),
      JSON.stringify({ configurations: [launch] }),
    );
    await window.expect(window.page.locator(".start-debug-action-item"), "Plot");
    await keyboard.press("F5");
    await window.expect(consoleRows(window), "['a b']");
  },
  { neighbour: PYTHON_EXTENSION },
);
