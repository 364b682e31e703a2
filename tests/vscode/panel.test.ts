/** The board panel. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { inProject, RUN } from "./scenario";
import { eventually } from "./workbench";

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
  const panel = window.webview;
  const settings = path.join(window.folder, "ferrule.toml");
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
  await window.pictureInBothThemes("panel");

  await window.append("");
  await window.open("<b>bold.py");
  await window.command(RUN);
  await panel.getByText("<b>bold.py has ended").waitFor();
});
