/** Run, Stop, input and tracebacks. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { GREETER, inProject, RUN } from "./scenario";
import { eventually, REPOSITORY } from "./workbench";

const BLINKER = `import time
from machine import Pin

led = Pin("LED", Pin.OUT)
print("blinking")
while True:
    led.toggle()
    time.sleep(0.4)
`;

inProject("fix an error, save, run and answer", { "main.py": GREETER }, async (window) => {
  const { keyboard } = window.page;
  await window.open("main.py");
  await window.append('greet(input("Name? ")');
  await window.command("Problems: Focus on Problems View");
  await window.expect(window.problems, /\(.*\[Ln 6, Col 6\]/);
  await window.page.locator(".squiggly-error").first().waitFor();

  await window.append(")\n");
  await keyboard.press("Control+s");
  await window.expectErrorCount(0);
  await eventually(async () => {
    const saved = await readFile(path.join(window.folder, "main.py"), "utf8");
    assert.equal(saved, `${GREETER}greet(input("Name? "))\n`);
  });

  await window.command("Explorer: Focus on Outline View");
  await window.expect(window.page.locator(".outline-tree .monaco-list-row"), "greet");

  await window.command(RUN);
  await window.expect(window.terminalRows, "Name?");
  await keyboard.type("Adx");
  await keyboard.press("Backspace");
  await keyboard.type("a\n");
  await window.expect(window.terminalRows, "Name? Ada\nHello, Ada\nFinished");
});

inProject("watch the LED, interrupt and stop", { "blink.py": BLINKER, "flood.py": "" }, async (window) => {
  const { keyboard } = window.page;
  await window.open("blink.py");
  await window.page.locator(`.editor-actions [aria-label^="Run Current File"]`).click();
  await window.expect(window.terminalRows, "blinking");
  const pins = window.status("ferrule.ferrule.pins");
  await window.expect(pins, "LED");
  for (const lamp of ["filled", "outline", "filled"])
    await pins.locator(`.codicon-circle-large-${lamp}`).waitFor();
  await keyboard.press("Control+c");
  await window.expect(window.terminalRows, /File "blink.py", line \d, in <module>\nKeyboardInterrupt/);
  await pins.waitFor({ state: "hidden" });

  await window.open("flood.py");
  await window.append('while True: print("never saved")');
  await keyboard.press("Control+Alt+r");
  await window.expect(window.terminalRows, "never saved\nnever saved");
  await window.status("ferrule.ferrule.stop").click();
  await window.expect(window.terminalRows, "Stopped");
});

const FAILING = {
  "main.py": "import machine\nimport sensor\nsensor.read()\n",
  "lib/sensor.py": "\ndef read():\n    return 1 // 0\n",
};

inProject("follow a traceback", FAILING, async (window) => {
  await window.open("main.py");
  await window.page.locator(".codelens-decoration a", { hasText: "Run" }).click();
  await window.expect(window.terminalRows, "ZeroDivisionError");
  await window.followLink('File "/lib/sensor.py", line 3', "sensor.py");
  await window.expect(window.status("status.editor.selection"), "Ln 3,");
  await window.followLink('File "main.py", line 3', "main.py");
  await window.expect(window.status("status.editor.selection"), "Ln 3,");
  await window.command("Problems: Focus on Problems View");
  await window.expect(window.problems, /ZeroDivisionError.*\[Ln 3,/);
  await window.append("#");
  await window.expectErrorCount(0);
});

const MORSE = readFileSync(path.join(REPOSITORY, "examples/morse.py"), "utf8")
  .replace('"Sent", message', '"Sent", mesage')
  // Slow enough for a loaded machine to watch.
  .replace("const(120)", "const(400)");

// Its screenshot is `docs/images/vscode.png`.
inProject("morse", { "morse.py": MORSE }, async (window) => {
  const { page } = window;
  await page.setViewportSize({ width: 1500, height: 800 });
  await window.open("morse.py");
  await page.locator(".sidebar .pane-header").first().click();
  await window.command("Explorer: Focus on Outline View");
  await window.expect(page.locator(".outline-tree .monaco-list-row"), /Beacon[^]*flash/);
  await window.command(RUN);
  await window.expect(window.terminalRows, "Message:");
  await eventually(async () => {
    const terminal = page.locator(".terminal-wrapper.active");
    const problemsTab = page.locator(".panel .composite-bar .action-item", { hasText: "Problems" });
    await problemsTab.dragTo(terminal, { targetPosition: { x: 50, y: 60 }, steps: 10, timeout: 5000 });
    await window.problems.first().waitFor({ timeout: 5000 });
  });
  const divider = page.locator(".panel .pane-body").last();
  await divider.hover({ position: { x: 0, y: 100 }, force: true });
  await page.mouse.down();
  await page.mouse.move(1090, 700, { steps: 5 });
  await page.mouse.up();
  await window.problems.filter({ hasText: "mesage" }).click();
  await page.locator(".squiggly-error").waitFor();
  await page.locator(".terminal-wrapper.active").click();
  await page.keyboard.type("sos hello from a pico\n");
  await window.expect(window.terminalRows, "S ...\nO ---");
  await window.status("ferrule.ferrule.pins").locator(".codicon-circle-large-filled").waitFor();
});
