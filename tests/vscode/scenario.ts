/** What a person does in VS Code is a scenario. Each leaves a screenshot in `target/vscode/`. */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { eventually, type Options, type Window, Workbench } from "./workbench";

export const RUN = "Ferrule: Run Current File";
export const GREETER = `from machine import Pin

def greet(name):
    print("Hello,", name)

`;

let shared: Promise<Workbench> | undefined;
after(async () => (await shared)?.close());

/** With `options`, the scenario has a VS Code of its own. */
export function inProject(
  title: string,
  files: Record<string, string>,
  steps: (window: Window) => Promise<void>,
  options?: Options,
): void {
  test(title, async (context) => {
    const workbench = await (options ? Workbench.start(options) : (shared ??= Workbench.start()));
    if (options) context.after(() => workbench.close());
    const window = await workbench.openProject(title, files);
    try {
      await steps(window);
    } finally {
      await window.picture(title);
      await window.page.close();
    }
  });
}

/** Picks a board and the open folder. */
export async function answerNewProject(window: Window, board: string): Promise<void> {
  const dialog = window.page.locator(".quick-input-widget");
  await eventually(async () => {
    await dialog.getByPlaceholder("The board that it is for").fill(board, { timeout: 5000 });
    await window.choose(board);
  });
  await eventually(async () => {
    assert.equal(await dialog.locator(".quick-input-box input").inputValue(), `${window.folder}/`);
  });
  await eventually(async () => {
    await dialog.getByText("Create Here").click({ timeout: 5000 });
    await dialog.waitFor({ state: "hidden", timeout: 5000 });
  });
}
