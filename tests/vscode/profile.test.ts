/** The profiler's marks and its webview. */

import assert from "node:assert/strict";
import { inProject } from "./scenario";
import { eventually, type Window } from "./workbench";

const PROFILE = "Ferrule: Profile Current File";

/** Each line that has a mark, as `CODE | MARK`. A mark is the `::after` of a span. */
async function marks(window: Window): Promise<string> {
  const lines = await window.page.evaluate<string[]>(`
    [...document.querySelectorAll(".editor-instance .view-line")].flatMap((line) =>
      [...line.querySelectorAll("span")]
        .map((span) => getComputedStyle(span, "::after").content)
        .filter((mark) => mark.includes("·"))
        .map((mark) => line.textContent.trim() + " | " + JSON.parse(mark)))`);
  return lines.join("\n").replaceAll("\u00a0", " ");
}

const expectMark = (window: Window, mark: RegExp): Promise<void> =>
  eventually(async () => assert.match(await marks(window), mark));

const LOGGER = {
  "main.py": `import time
from sensor import sample

log = []

while True:
    batch = []
    for _ in range(60):
        batch.append(sample())
    text = ",".join(batch)
    log.append(text * 4)
    time.sleep_ms(5)
`,
  "lib/sensor.py": `from machine import ADC

adc = ADC(4)

def sample():
    volts = adc.read_u16() * 3.3 / 65535
    return "%.3f V" % volts
`,
};

// `profile-dark.png` is `docs/images/profile.png`.
inProject("profile a program that runs out of memory", LOGGER, async (window) => {
  const { page, webview } = window;
  await page.setViewportSize({ width: 1360, height: 860 });
  await window.open("main.py");
  await window.command(PROFILE);
  await expectMark(window, /log\.append\(text \* 4\) \| \d+ KiB · [\d.]+ ms · MemoryError/);
  await expectMark(window, /time\.sleep_ms\(5\) \| 0 B · \d+ ms/);
  await webview
    .getByRole("region", { name: "MemoryError at main.py:11" })
    .getByText(/The cause is/)
    .waitFor();
  await window.expect(webview.locator("dl"), /Peak heap\d+ KiB.*Collections[1-9].*Largest free block\d/);
  const steps = (await webview.locator("path.used").getAttribute("d"))?.split("H") ?? [];
  assert(steps.length > 100);

  await window.command("View: Toggle Panel Visibility");
  await window.command("View: Toggle Primary Side Bar Visibility");
  const plot = webview.getByRole("slider", { name: "Heap in use" });
  await plot.press("End");
  await plot.press("PageDown");
  assert.match((await plot.getAttribute("aria-valuetext")) ?? "", /^\d+ KiB at \d+ ms/);
  await window.pictureInBothThemes("profile");

  await window.append("");
  for (const key of ["ArrowUp", "End"]) await page.keyboard.press(key);
  await window.command("Show or Focus Hover");
  await window.expect(page.locator(".monaco-hover:visible"), /Time: \d+ ms \(\d+% of the run\), of which/);
  await page.keyboard.press("Escape");

  // Marks and links follow their lines, and an edited line has no mark.
  await window.append("");
  for (const key of ["ArrowUp", "End"]) await page.keyboard.press(key);
  await page.keyboard.type(" # changed");
  await page.keyboard.press("Control+Home");
  await page.keyboard.type("\n\n");
  await eventually(async () => assert.doesNotMatch(await marks(window), /sleep_ms/));
  await expectMark(window, /log\.append.*MemoryError/);
  const lines = webview.getByRole("region", { name: "Lines" });
  await lines.getByRole("link", { name: "main.py:11" }).press("Enter");
  await window.expect(window.status("status.editor.selection"), "Ln 13,");
  await lines.getByRole("link", { name: "sensor.py:6" }).click();
  await expectMark(window, /^volts = .* \| \d+ KiB · \d+ ms/m);

  await window.command("Ferrule: Clear Profile");
  await eventually(async () => assert.equal(await marks(window), ""));
});

const ENDLESS = { "<b>.py": 'import machine\nprint("on")\nwhile True:\n    tag = "<img src=x>" * 9\n' };

inProject("stop a profiled loop", ENDLESS, async (window) => {
  const { webview } = window;
  await window.open("<b>.py");
  await window.command(PROFILE);
  await window.expect(window.terminalRows, /^on$/m);
  await webview.getByRole("button", { name: "Stop" }).click();
  await window.expect(webview.locator("td"), '<b>.py:4tag = "<img src=x>" * 9');
  assert.equal(await webview.locator("img, b").count(), 0);
  await webview.getByRole("button", { name: "Profile again" }).click();
  await webview.getByText("Profiling.").waitFor();
  assert.equal(await marks(window), "");
});
