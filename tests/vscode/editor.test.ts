/** What a person does in VS Code. Each test leaves a screenshot in `target/vscode/`. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { after, before, test } from "node:test";
import { eventually, REPOSITORY, type Window, Workbench } from "./workbench";

const RUN = "Ferrule: Run Current File";
const GREETER = `from machine import Pin

def greet(name):
    print("Hello,", name)

`;
const BLINKER = `import time
from machine import Pin

led = Pin("LED", Pin.OUT)
print("blinking")
while True:
    led.toggle()
    time.sleep(0.4)
`;

let workbench: Workbench;
before(async () => (workbench = await Workbench.start()));
after(() => workbench.close());

function inProject(
  title: string,
  files: Record<string, string>,
  steps: (window: Window) => Promise<void>,
): void {
  test(title, async () => {
    const window = await workbench.openProject(title, files);
    try {
      await steps(window);
    } finally {
      await window.page.screenshot({ path: path.join(REPOSITORY, "target/vscode", `${title}.png`) });
      await window.page.close();
    }
  });
}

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

inProject("pick a board", { "main.py": "import sys, micropython\nprint(sys.platform)\n" }, async (window) => {
  const board = window.status("ferrule.ferrule.board");
  await window.open("main.py");
  await window.expect(board, "Raspberry Pi Pico");
  await board.click();
  await eventually(() => window.choose("MicroPython's desktop port"));
  await window.expect(board, "desktop port");
  await window.command(RUN);
  await window.expect(window.terminalRows, "linux\nFinished");

  await board.click();
  await eventually(() => window.choose("Use the project's board"));
  await window.expect(board, "Raspberry Pi Pico");
  await writeFile(path.join(window.folder, "ferrule.toml"), 'board = "unix"\n');
  await window.expect(board, "desktop port");
});

const DOUBLER = "import machine\n\ndef double(x):\n    return x * 2\n";

inProject("show bytecode", { "main.py": DOUBLER }, async (window) => {
  const { keyboard } = window.page;
  const view = window.page.locator(".editor-group-container").nth(1);
  await window.open("main.py");
  await window.command("Ferrule: Show Bytecode");
  await window.expect(view.locator(".tab.active"), "main.py (bytecode)");
  await window.expect(view.locator(".view-line"), /LOAD_FAST +0 \(x\)/);

  await keyboard.press("Control+End");
  await keyboard.type("double(");
  await window.expect(view.locator(".view-line"), "Line 5 does not compile");
  await window.expect(view.locator(".view-line"), "IMPORT_NAME");
  await keyboard.type("21)");
  await window.expect(view.locator(".view-line"), /LOAD_CONST_SMALL_INT +21/);
});

const SNIPPETS = {
  "main.py": `import machine

def later():
    for n in range(3):
        total += n
    print("total", total)
list("\x03\x04\x18")
`,
  "lib/units.py": "DOZEN = 12\n",
};

inProject("use the REPL and run selections", SNIPPETS, async (window) => {
  const { keyboard } = window.page;
  await window.open("main.py");
  await window.command("Ferrule: Open REPL");
  await window.expect(window.terminalRows, "more information.\n>>>");
  await keyboard.type("import units\ntotal = units.DO\t\n");
  await window.expect(window.terminalRows, ">>> total = units.DOZEN\n>>>");
  await keyboard.press("Control+e");
  await keyboard.type("while True: pass");
  await keyboard.press("Control+d");
  await window.expect(window.terminalRows, "=== while True: pass");

  // The body of the function, from its first word on.
  await window.append("");
  for (const key of ["ArrowUp", "ArrowUp", "ArrowUp", "ArrowUp", "Home"]) await keyboard.press(key);
  for (const key of ["ArrowDown", "ArrowDown", "End"]) await keyboard.press(`Shift+${key}`);
  await window.command("Ferrule: Run Selection");
  await window.expect(window.terminalRows, '===     total += n\n=== print("total", total)\ntotal 15\n>>>');

  await keyboard.press("Control+End");
  await keyboard.press("ArrowUp");
  await keyboard.type("print(");
  await keyboard.press("End");
  await keyboard.type(", total)");
  await keyboard.press("Control+Alt+Enter");
  await window.expect(window.terminalRows, "['\\x03', '\\x04', '\\x18'] 15\n>>>");
});

inProject("start a project from the walkthrough", { "notes.txt": "" }, async (window) => {
  const { page } = window;
  async function answer(board: string): Promise<void> {
    await eventually(() => window.choose(board));
    const dialog = page.locator(".quick-input-widget");
    await eventually(async () => {
      assert.equal(await dialog.locator(".quick-input-box input").inputValue(), `${window.folder}/`);
    });
    await eventually(async () => {
      await dialog.getByText("Create Here").click({ timeout: 5000 });
      await dialog.waitFor({ state: "hidden", timeout: 5000 });
    });
  }
  // A narrower window hides the text beside the steps.
  await page.setViewportSize({ width: 1700, height: 900 });
  await window.command("Welcome: Open Walkthrough...");
  await eventually(() => window.choose("Get Started with Ferrule"));
  await page
    .frameLocator("iframe.webview.ready")
    .frameLocator("#active-frame")
    .getByText("ferrule.toml")
    .waitFor();
  await page.screenshot({ path: path.join(REPOSITORY, "target/vscode/walkthrough.png") });
  await page.locator(".getting-started-step").getByText("New Project", { exact: true }).click();
  await answer("Raspberry Pi Pico W");
  await window.expect(page.locator(".tab.active"), "main.py");
  await window.expect(window.status("ferrule.ferrule.board"), "Raspberry Pi Pico W");
  await window.command(RUN);
  await window.status("ferrule.ferrule.pins").locator(".codicon-circle-large-filled").waitFor();
  await window.expectErrorCount(0);

  await window.command("Ferrule: New Project");
  await answer("Raspberry Pi Pico");
  await window.expect(page.locator(".monaco-dialog-box"), "already has a ferrule.toml");
  assert.equal(await readFile(path.join(window.folder, "ferrule.toml"), "utf8"), 'board = "pico_w"\n');
});

const CLASS_COLOUR = "rgb(78, 201, 176)";

inProject("complete and look into the API", { "main.py": GREETER }, async (window) => {
  const { page } = window;
  const colourOf = (name: string): Promise<string> =>
    page.evaluate(
      `getComputedStyle([...document.querySelectorAll(".view-line span span")]
        .find((span) => span.textContent.trim() === "${name}")).color`,
    );
  await window.open("main.py");
  await window.expect(page.locator(".codelens-decoration"), /\d+ bytes of bytecode/);
  // The grammar alone cannot know that an imported name is a class.
  await eventually(async () => assert.equal(await colourOf("Pin"), CLASS_COLOUR));

  await window.append("Pin(2).tog");
  await page.keyboard.press("Control+Space");
  await window.expect(page.locator(".suggest-widget .monaco-list-row"), "toggle");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Home");
  await window.command("Go to Definition");
  await window.expect(page.locator(".tab.active"), "machine.pyi");
  await window.expect(page.locator(".view-line"), "class Pin");
  await window.command("Explorer: Focus on Outline View");
  await window.expect(page.locator(".outline-tree .monaco-list-row"), "mem8");
  await window.expectErrorCount(0);
});

const MIXED = { "board/main.py": "import machine\nbreak\n", "host/plot.py": "import numpy\nbreak\n" };

inProject("leave ordinary Python alone", MIXED, async (window) => {
  // The server sees these in order, so it has judged the first once it reports on the second.
  await window.open("host/plot.py");
  await window.open("board/main.py");
  await window.expectErrorCount(1);
  await window.open("host/plot.py");
  await window.status("ferrule.ferrule.board").waitFor({ state: "hidden" });
  await window.expectErrorCount(1);

  await window.append("import utime");
  await window.expectErrorCount(2);
  await window.status("ferrule.ferrule.board").waitFor();
});

const DOORBELL = {
  "<b>bold.py": "",
  "ferrule.toml": `# The bench.
[[parts]]
kind = "button"
pin = 14

[[parts]]
kind = "potentiometer"
id = "dial"
pin = 26

[[parts]]
kind = "servo"
id = "needle"
pin = 16

[[parts]]
kind = "neopixel"
id = "meter"
pin = 2
count = 8

[[parts]]
kind = "ssd1306"
id = "screen"
scl = 5
sda = 4

[[parts]]
kind = "dht22"
id = "air"
pin = 22
temperature = 21`,
  "screen.py": `from framebuf import MONO_VLSB, FrameBuffer
from machine import I2C, Pin

bus = I2C(0, scl=Pin(5), sda=Pin(4))
bus.writeto(0x3C, bytes.fromhex("008d142000a1c8af"))
pixels = bytearray(1024)
canvas = FrameBuffer(pixels, 128, 64, MONO_VLSB)

def show(text):
    canvas.fill(0)
    canvas.rect(0, 0, 128, 64, 1)
    canvas.text(text, 64 - 4 * len(text), 28)
    bus.writevto(0x3C, (b"@", pixels))
`,
  "main.py": `import screen, time
from dht import DHT22
from machine import ADC, PWM, Pin
from neopixel import NeoPixel

lamp = Pin(15, Pin.OUT)
bell = Pin(14, Pin.IN, Pin.PULL_UP)
bell.irq(
    lambda pin: lamp.toggle(),
    Pin.IRQ_FALLING,
)

dial = ADC(26)
needle = PWM(Pin(16), freq=50)
meter = NeoPixel(Pin(2), 8)
air = DHT22(Pin(22))
heartbeat = Pin("LED", Pin.OUT)

while True:
    level = dial.read_u16() / 65535
    needle.duty_ns(int(500_000 + level * 2_000_000))
    for n in range(8):
        colour = (n * 36, 255 - n * 30, 40)
        meter[n] = colour if n < level * 8 else (0, 0, 0)
    meter.write()
    air.measure()
    screen.show(f"Air: {air.temperature():.1f} C")
    print(air.temperature())
    heartbeat.toggle()
    time.sleep_ms(250)
`,
};

// `panel-dark.png` is `docs/images/panel.png`.
inProject("press a button in the board panel", DOORBELL, async (window) => {
  const { page } = window;
  const panel = page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  const settings = path.join(window.folder, "ferrule.toml");
  const picture = (name: string): Promise<Buffer> =>
    page.screenshot({ path: path.join(REPOSITORY, `target/vscode/panel-${name}.png`) });
  /** The server hears of a saved `ferrule.toml` a little later, so a run may have to start again. */
  const runUntil = (label: string): Promise<void> =>
    eventually(async () => {
      const stop = panel.getByRole("button", { name: "Stop" });
      if (await stop.isVisible()) await stop.click();
      await panel.getByRole("button", { name: "Run" }).click();
      await panel.getByLabel(label).waitFor({ timeout: 5000 });
    });
  await page.setViewportSize({ width: 1280, height: 940 });
  await window.open("main.py");
  await window.command("Ferrule: Show Board");
  await panel.getByRole("button", { name: "Add a part" }).click();
  await eventually(() => window.choose("LED"));
  await page.locator(".quick-input-message", { hasText: "GPIO number" }).waitFor();
  await page.keyboard.type("15\n");
  const withLed = `${DOORBELL["ferrule.toml"]}\n\n[[parts]]\nkind = "led"\npin = 15\n`;
  await eventually(async () => assert.equal(await readFile(settings, "utf8"), withLed));

  await runUntil("is dark");
  await panel.getByLabel("GPIO14 IN high").waitFor();
  await panel.getByRole("button", { name: "Press" }).click();
  await panel.getByLabel("is lit").waitFor();
  await panel.getByLabel("GPIO15 OUT high").waitFor();
  await page.keyboard.press("Space");
  await panel.getByLabel("is dark").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("End");
  await panel.getByLabel("meter: 8 of 8 lit").waitFor();
  await panel.getByText(/[1-9][\d.]* of [\d.]+ KiB in use/).waitFor();

  for (let step = 0; step < 3; step++) await page.keyboard.press("PageDown");
  await panel.getByLabel("meter: 6 of 8 lit").waitFor();
  await panel.getByLabel("air temperature").press("ArrowRight");
  await window.expect(window.terminalRows, "21.5");
  for (const command of [
    "Notifications: Clear All Notifications",
    "View: Toggle Panel Visibility",
    "View: Toggle Primary Side Bar Visibility",
  ])
    await window.command(command);
  await panel.getByText(/^([3-9]|\d\d+)\.\d s$/).waitFor();
  for (const state of ["lit", "dark", "lit"]) {
    await panel.getByRole("button", { name: "Press" }).click({ delay: 400 });
    await panel.getByLabel(`is ${state}`).waitFor();
  }
  await panel.getByLabel("Levels of GPIO14").waitFor();
  await picture("dark");
  await window.command("Preferences: Toggle between Light/Dark Themes");
  await panel.locator("body.vscode-light").waitFor();
  await picture("light");
  await window.command("Preferences: Toggle between Light/Dark Themes");
  await panel.locator("body.vscode-dark").waitFor();

  await window.append("");
  await window.open("<b>bold.py");
  await window.command(RUN);
  await panel.getByText("<b>bold.py has ended").waitFor();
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

inProject("run on a board, upload and open its prompt", { "it's $a.py": GREETER }, async (window) => {
  const { keyboard } = window.page;
  const ferrule = path.join(REPOSITORY, "editors/vscode/dist/ferrule");
  const board = spawn(ferrule, ["serve", path.join(REPOSITORY, "editors/vscode/walkthrough")]);
  try {
    const port = /socket:\S+/.exec(String(await once(board.stdout, "data")))?.[0] ?? "";
    await window.open("it's $a.py");
    await window.append('greet(input("Name? "))');
    await window.command("Ferrule: Run on Board");
    await window.choose("Another port...");
    await window.expect(window.page.locator(".quick-input-message"), "A serial port");
    await keyboard.type(`${port}\n`);
    await window.expect(window.terminalRows, "Name?");
    await keyboard.type("Pico\n");
    await window.expect(window.terminalRows, "Hello, Pico");
    await window.command("Ferrule: Open Board REPL");
    await window.expect(window.terminalRows, ">>>");
    await keyboard.type("greet(6 * 7)\n");
    await window.expect(window.terminalRows, "Hello, 42");
    await window.command("Ferrule: Stop");
    await window.expect(window.terminalRows, "The port is free");
    await window.command("Ferrule: Upload Project to Board");
    await window.expect(window.terminalRows, "1 uploaded");
  } finally {
    board.kill();
  }
});

test("in Restricted Mode, check but do not run", async (context) => {
  const wary = await Workbench.start({ trustEverything: false });
  context.after(() => wary.close());
  const settings = JSON.stringify({ "ferrule.serverPath": "not-to-be-used" });
  const window = await wary.openProject("download", {
    "main.py": `${GREETER}gret()`,
    ".vscode/settings.json": settings,
  });
  await window.open("main.py");
  await window.expectErrorCount(1);
  await window.page.locator(".codelens-decoration a", { hasText: "Run" }).click();
  await window.expect(window.page.locator(".notification-list-item-message"), "only in a trusted workspace");
  assert.equal(await window.terminalRows.count(), 0);
});
