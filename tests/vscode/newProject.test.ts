/** The walkthrough and New Project. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { answerNewProject, inProject, RUN } from "./scenario";
import { eventually } from "./workbench";

inProject("start a project from the walkthrough", { "notes.txt": "" }, async (window) => {
  const { page } = window;
  // A narrower window hides the text beside the steps.
  await page.setViewportSize({ width: 1700, height: 900 });
  await window.command("Welcome: Open Walkthrough...");
  await eventually(() => window.choose("Get Started with Ferrule"));
  await window.webview.getByText("ferrule.toml").waitFor();
  await window.picture("walkthrough");
  await page.locator(".getting-started-step").getByText("New Project", { exact: true }).click();
  await answerNewProject(window, "Raspberry Pi Pico W");
  await window.expect(page.locator(".tab.active"), "main.py");
  await window.expect(window.status("ferrule.ferrule.board"), "Raspberry Pi Pico W");
  await window.command(RUN);
  await window.status("ferrule.ferrule.pins").locator(".codicon-circle-large-filled").waitFor();
  await window.expectErrorCount(0);

  await window.command("Ferrule: New Project");
  await answerNewProject(window, "Raspberry Pi Pico");
  await window.expect(page.locator(".monaco-dialog-box"), "already has a ferrule.toml");
  assert.equal(await readFile(path.join(window.folder, "ferrule.toml"), "utf8"), 'board = "pico_w"\n');
});
