/** The commands for a real board, against `ferrule serve`. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { GREETER, inProject } from "./scenario";
import { eventually, REPOSITORY } from "./workbench";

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
    await window.command("Ferrule: Upload Project to Board as .mpy");
    await eventually(() => window.choose("Delete them from the board"));
    await window.expect(window.terminalRows, /Deleted \/?it's \$a\.py from the board\n1 uploaded/);
  } finally {
    board.kill();
  }
});
