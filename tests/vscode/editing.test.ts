/** Errors, completion, bytecode, boards, and which files get them. */

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { GREETER, inProject, RUN } from "./scenario";
import { eventually } from "./workbench";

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
