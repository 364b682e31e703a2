/** Lua, on NodeMCU's boards and on others. */

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { answerNewProject, inProject, RUN } from "./scenario";

const FAILING = {
  "ferrule.toml": "",
  "main.lua": 'local sensor = require("sensor")\nprint(sensor.read(), OFFSET)\n',
  "sensor.lua": "local M = {}\nfunction M.read()\n  return nil + 1\nend\nreturn M\n",
};

inProject("see a Lua error and its bytecode", FAILING, async (window) => {
  const { page } = window;
  await window.open("main.lua");
  await window.append("if true");
  await window.command("Problems: Focus on Problems View");
  await window.expect(window.problems, /then.*\[Ln 3,/);
  await page.locator(".squiggly-error").first().waitFor();
  await window.append(" then end");
  await window.expectErrorCount(0);

  // A file that is not open changes on the disk.
  await window.expect(window.problems, "OFFSET");
  await writeFile(path.join(window.folder, "sensor.lua"), `OFFSET = 1; ${FAILING["sensor.lua"]}`);
  await window.problems.filter({ hasText: "OFFSET" }).waitFor({ state: "hidden" });

  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(">Ferrule: ");
  const commands = page.locator(".quick-input-list .label-name");
  await window.expect(commands, "Run Current File");
  assert.doesNotMatch((await commands.allTextContents()).join(), /Ferrule: (Debug|Profile|Open REPL|Run on)/);
  await window.choose("Ferrule: Show Bytecode");
  await window.expect(page.locator(".editor-group-container").nth(1).locator(".view-line"), "GETGLOBAL");
});

inProject("follow a Lua traceback", FAILING, async (window) => {
  await window.open("main.lua");
  await window.command(RUN);
  await window.expect(window.terminalRows, "attempt to perform arithmetic");
  await window.followLink("sensor.lua:3: in", "sensor.lua");
  await window.expect(window.status("status.editor.selection"), "Ln 3,");
  await window.followLink("main.lua:2: in", "main.lua");
  await window.expect(window.status("status.editor.selection"), "Ln 2,");
});

inProject("start a NodeMCU project and watch it blink", { "notes.txt": "" }, async (window) => {
  const { page, webview } = window;
  await window.command("Ferrule: New Project");
  await answerNewProject(window, "ESP8266 with Lua");
  await window.expect(page.locator(".tab.active"), "init.lua");
  await window.expect(page.locator(".view-line"), "tmr.create()");
  await window.expect(window.status("ferrule.ferrule.board"), "ESP8266");
  await window.command("Ferrule: Show Board");
  await webview.getByRole("button", { name: "Run" }).click();
  for (const level of ["high", "low", "high"])
    await webview.getByLabel(new RegExp(`(GPIO2|D4).* OUT ${level}`)).waitFor();
  await webview.getByLabel(/Levels of .*(GPIO2|D4)/).waitFor();
  await window.expect(window.status("status.problems"), /^\s*0\s+0\s*$/);
  await window.picture("lua-blink");
  await window.command("Ferrule: Stop");
  await window.expect(window.terminalRows, "Stopped");
  await webview.getByText("init.lua has ended").waitFor();
});

const MIXED = {
  "esp/init.lua": "gpio.mode(4, gpio.OUTPUT)\n",
  "nvim/setup.lua": "vim.o.number = true\ngoto done\n",
};

inProject("leave other Lua alone, and offer a board for NodeMCU's", MIXED, async (window) => {
  const board = window.status("ferrule.ferrule.board");
  // The server sees these in order, so it has judged the first once it reports on the second.
  await window.open("nvim/setup.lua");
  await window.open("esp/init.lua");
  await window.command("Problems: Focus on Problems View");
  await window.expect(window.problems, "gpio");
  assert.doesNotMatch((await window.problems.allTextContents()).join(), /setup\.lua/);
  await window.open("nvim/setup.lua");
  await board.waitFor({ state: "hidden" });

  await window.command("Notifications: Show Notifications");
  await window.page.locator(".notifications-center").getByRole("button", { name: "ESP8266" }).click();
  await window.expect(board, "ESP8266");
  await window.problems.filter({ hasText: "gpio" }).first().waitFor({ state: "hidden" });
  await window.expect(window.problems, "setup.lua");
});
