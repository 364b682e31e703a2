import * as vscode from "vscode";
import type { Pin, RunEvent } from "./protocol";

const MOST_PINS_SHOWN = 8;

/** While a program runs: a Stop button and the level of its pins, in the status bar. */
export class RunStatus implements vscode.Disposable {
  private readonly stop = vscode.window.createStatusBarItem("stop", vscode.StatusBarAlignment.Left, -1);
  private readonly pins = vscode.window.createStatusBarItem("pins", vscode.StatusBarAlignment.Left, -2);
  running = false;

  constructor() {
    this.stop.name = "Ferrule: Stop";
    this.stop.text = "$(debug-stop) Stop";
    this.stop.command = "ferrule.stopProgram";
    this.pins.name = "Ferrule: Pins";
    this.pins.command = "ferrule.showBoard";
  }

  handle(event: RunEvent): void {
    if (event.kind === "started") {
      this.stop.tooltip = `Stop ${event.script}`;
      this.stop.show();
      this.setRunning(true);
    } else if (event.kind === "pins") {
      this.showPins(event.pins);
    } else if (event.kind === "ended") {
      this.stop.hide();
      this.pins.hide();
      this.setRunning(false);
    }
  }

  dispose(): void {
    this.stop.dispose();
    this.pins.dispose();
  }

  private setRunning(running: boolean): void {
    this.running = running;
    void vscode.commands.executeCommand("setContext", "ferrule.running", running);
  }

  private showPins(pins: Pin[]): void {
    const lamps = pins
      .slice(0, MOST_PINS_SHOWN)
      .map(({ name, high }) => `${name} $(${high ? "circle-large-filled" : "circle-large-outline"})`);
    if (pins.length > lamps.length) lamps.push(`+${pins.length - lamps.length}`);
    const details = pins.map((pin) => `${pin.name} is ${pin.high ? "on" : "off"} (changes: ${pin.changes})`);
    this.pins.text = lamps.join("  ");
    this.pins.tooltip = details.join("\n");
    this.pins.accessibilityInformation = { label: details.join(", ") };
    this.pins.show();
  }
}
