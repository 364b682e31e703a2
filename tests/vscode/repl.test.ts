/** The simulated board's prompt. */

import { inProject } from "./scenario";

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
