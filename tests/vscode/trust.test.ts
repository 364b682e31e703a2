/** A workspace that is not trusted. */

import assert from "node:assert/strict";
import { GREETER, inProject } from "./scenario";

const DOWNLOAD = {
  "main.py": `${GREETER}gret()`,
  ".vscode/settings.json": JSON.stringify({ "ferrule.serverPath": "not-to-be-used" }),
};

inProject(
  "in Restricted Mode, check but do not run",
  DOWNLOAD,
  async (window) => {
    await window.open("main.py");
    await window.expectErrorCount(1);
    await window.page.locator(".codelens-decoration a", { hasText: "Run" }).click();
    await window.expect(window.notifications, "only in a trusted workspace");
    for (const command of ["Ferrule: Profile Current File", "Ferrule: Debug Current File"]) {
      await window.command("Notifications: Clear All Notifications");
      await window.notifications.waitFor({ state: "hidden" });
      await window.command(command);
      await window.expect(window.notifications, "only in a trusted workspace");
    }
    assert.equal(await window.terminalRows.count(), 0);
  },
  { trustEverything: false },
);
