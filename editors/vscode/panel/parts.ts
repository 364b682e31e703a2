/** The parts, drawn. Each is built once and then updated, so that the focus and a drag stay where they are. */

import type { BoardState } from "../src/boardState";
import type { PartInput, PartView, Setting } from "../src/protocol";
import { html, section, setText, svg } from "./dom";

interface Drawing {
  nodes: Node[];
  update(view: PartView): void;
}

type Change = (setting: Setting) => void;

const TAP_MS = 100;
const SLIDERS = {
  value: { min: 0, max: 1, step: 0.01, text: (value: number) => `${Math.round(value * 100)} %` },
  temperature: { min: -40, max: 80, step: 0.5, text: (value: number) => `${value.toFixed(1)} °C` },
  humidity: { min: 0, max: 100, step: 1, text: (value: number) => `${Math.round(value)} % RH` },
};

const cssColor = (color: number[]): string => `rgb(${color.join(" ")})`;

function led({ id }: PartView): Drawing {
  const lamp = html("div", { class: "led", role: "img" });
  const update = ({ level, colors: [color] }: PartView): void => {
    lamp.style.setProperty("--level", String(level ?? 0));
    if (color) lamp.style.setProperty("--color", cssColor(color));
    lamp.ariaLabel = `${id} is ${level ? "lit" : "dark"}`;
  };
  return { nodes: [lamp], update };
}

/** Is down for as long as the mouse's button, Space or Enter is. */
function button({ id }: PartView, change: Change): Drawing {
  const cap = html("button", { class: "push", "aria-label": `Press ${id}` });
  let isHeld = false;
  const hold = (pressed: boolean): void => {
    if (pressed !== isHeld) change({ pressed });
    isHeld = pressed;
  };
  cap.addEventListener("pointerdown", ({ pointerId, button }) => {
    if (button !== 0) return;
    cap.setPointerCapture(pointerId);
    hold(true);
  });
  for (const type of ["keydown", "keyup"] as const)
    cap.addEventListener(type, (event) => {
      if (event.key !== " " && event.key !== "Enter") return;
      event.preventDefault();
      hold(type === "keydown");
    });
  for (const type of ["lostpointercapture", "blur"]) cap.addEventListener(type, () => hold(false));
  // A screen reader clicks with neither a key nor a pointer.
  cap.addEventListener("click", ({ detail }) => {
    if (detail !== 0) return;
    hold(true);
    setTimeout(hold, TAP_MS, false);
  });
  return { nodes: [cap], update: ({ level }) => (cap.ariaPressed = String(Boolean(level))) };
}

function slider(id: string, name: keyof typeof SLIDERS, change: Change): Drawing {
  const { text, ...range } = SLIDERS[name];
  const input = html("input", { type: "range", ...range, "aria-label": `${id} ${name}` });
  const reading = html("span");
  input.addEventListener("input", () => change({ [name]: input.valueAsNumber }));
  const update = (view: PartView): void => {
    const value = (name === "value" ? view.level : view.values[name]) ?? 0;
    // The run's answer to an earlier move must not pull the handle back.
    if (document.activeElement !== input) input.valueAsNumber = value;
    setText(reading, (input.ariaValueText = text(value)));
  };
  return { nodes: [html("label", {}, input, reading)], update };
}

function sensor({ id, values }: PartView, change: Change): Drawing {
  const names = (["temperature", "humidity"] as const).filter((name) => name in values);
  const sliders = names.map((name) => slider(id, name, change));
  const update = (view: PartView): void => sliders.forEach((each) => each.update(view));
  return { nodes: sliders.flatMap(({ nodes }) => nodes), update };
}

function servo(): Drawing {
  const arm = svg("line", { x1: 40, y1: 40, x2: 10, y2: 40 });
  const dial = svg(
    "svg",
    { class: "servo", viewBox: "0 0 80 44" },
    svg("path", { d: "M4 40a36 36 0 0 1 72 0" }),
    arm,
  );
  const reading = html("span");
  const update = ({ angle }: PartView): void => {
    arm.setAttribute("transform", `rotate(${angle ?? 0} 40 40)`);
    setText(reading, angle === null ? "no signal" : `${Math.round(angle)}°`);
  };
  return { nodes: [dial, reading], update };
}

function strip({ id, colors }: PartView): Drawing {
  const pixels = colors.map(() => html("span"));
  const row = html("div", { class: "strip", role: "img" }, ...pixels);
  const update = ({ colors }: PartView): void => {
    for (const [index, pixel] of pixels.entries()) pixel.style.background = cssColor(colors[index] ?? []);
    row.ariaLabel = `${id}: ${colors.filter((color) => color.some(Boolean)).length} of ${colors.length} lit`;
  };
  return { nodes: [row], update };
}

function pixelDisplay({ id }: PartView): Drawing {
  const canvas = html("canvas", { role: "img", "aria-label": `The picture on ${id}` });
  const update = ({ pixels }: PartView): void => {
    [canvas.width, canvas.height] = [pixels[0]?.length ?? 0, pixels.length];
    canvas.style.width = `${2 * canvas.width}px`;
    const pen = canvas.getContext("2d");
    if (!pen) return;
    pen.fillStyle = getComputedStyle(canvas).color;
    for (const [y, row] of pixels.entries())
      for (const run of row.matchAll(/#+/g)) pen.fillRect(run.index, y, run[0].length, 1);
  };
  return { nodes: [canvas], update };
}

function textDisplay(): Drawing {
  const screen = html("pre");
  const update = ({ text, level }: PartView): void => {
    setText(screen, text.join("\n"));
    screen.classList.toggle("backlit", Boolean(level));
  };
  return { nodes: [screen], update };
}

const caption = (text: string) => (): Drawing => ({
  nodes: [html("span", {}, text)],
  update: () => undefined,
});

const DRAWINGS: Record<PartView["kind"], (view: PartView, change: Change) => Drawing> = {
  led,
  button,
  potentiometer: ({ id }, change) => slider(id, "value", change),
  servo,
  neopixel: strip,
  ssd1306: pixelDisplay,
  hd44780: textDisplay,
  dht22: sensor,
  ds18b20: sensor,
  wire: caption("Wire"),
  "i2c-device": caption("I2C device"),
};

export class Parts {
  private readonly list = html("fieldset", { class: "parts" });
  private readonly drawn = new Map<string, { drawing: Drawing; shown?: PartView }>();
  readonly element: HTMLElement;

  constructor(
    addButton: HTMLElement,
    private readonly send: (input: PartInput) => void,
  ) {
    this.element = section("Parts", [addButton], this.list);
  }

  clear(): void {
    this.drawn.clear();
    this.list.replaceChildren();
  }

  show({ parts, running }: BoardState): void {
    this.list.disabled = !running;
    for (const view of parts) {
      const part = this.drawn.get(view.id) ?? { drawing: this.add(view), shown: undefined };
      if (part.shown !== view) part.drawing.update(view);
      this.drawn.set(view.id, { drawing: part.drawing, shown: view });
    }
  }

  private add(view: PartView): Drawing {
    const { id, kind, pins } = view;
    const drawing = DRAWINGS[kind](view, (setting) => this.send({ id, ...setting }));
    const picture = html("div", { class: "drawing" }, ...drawing.nodes);
    const wiring = html("small", {}, pins.map((gpio) => `GPIO${gpio}`).join(", "));
    const group = { class: "part", role: "group", "aria-label": id };
    this.list.append(html("div", group, picture, html("span", {}, id), wiring));
    return drawing;
  }
}
