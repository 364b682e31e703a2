/** The text that declares a new part, and where it goes. */

import type { PartKind } from "./protocol";

export interface Question {
  key: string;
  prompt: string;
  least: number;
  most: number;
  /** Whether a name, such as the pyboard's `X1`, does in place of a number. */
  takesName?: boolean;
}

export type Answer = number | string;

const pin = (key: string, role: string): Question => ({
  key,
  prompt: `The GPIO number, or the name, of ${role}`,
  least: 0,
  most: 48,
  takesName: true,
});
const ONE_PIN = [pin("pin", "the part's pin")];
const I2C = [pin("scl", "SCL"), pin("sda", "SDA")];

/** Only the keys that a kind must have. */
export const KINDS: Record<PartKind, { label: string; questions: Question[] }> = {
  led: { label: "LED", questions: ONE_PIN },
  button: { label: "Button", questions: ONE_PIN },
  potentiometer: { label: "Potentiometer", questions: [pin("pin", "an analog pin, such as 26 on a Pico")] },
  servo: { label: "Servo", questions: ONE_PIN },
  neopixel: {
    label: "NeoPixel strip",
    questions: [...ONE_PIN, { key: "count", prompt: "The number of pixels", least: 1, most: 4096 }],
  },
  ssd1306: { label: "SSD1306 display", questions: I2C },
  hd44780: { label: "HD44780 display", questions: I2C },
  dht22: { label: "DHT22 sensor", questions: ONE_PIN },
  ds18b20: { label: "DS18B20 sensor", questions: ONE_PIN },
  wire: { label: "Wire", questions: [pin("pin", "one end"), pin("to", "the other end")] },
  "i2c-device": {
    label: "I2C register device",
    questions: [...I2C, { key: "address", prompt: "The address, such as 0x48", least: 0x08, most: 0x77 }],
  },
};

export function parseAnswer(text: string, { least, most, takesName }: Question): Answer | undefined {
  if (takesName && /^\s*[A-Z]\w*\s*$/.test(text)) return text.trim();
  const number = /^\s*(\d+|0x[\da-f]+)\s*$/i.test(text) ? Number(text) : NaN;
  return number >= least && number <= most ? number : undefined;
}

/** What to put at the end of `text`, the contents of the file `fileName`. */
export function appendix(
  fileName: string,
  text: string,
  kind: PartKind,
  keys: Record<string, Answer>,
): string {
  const isShared = fileName === "pyproject.toml";
  const settings = isShared ? /^\[tool\.ferrule\][^]*?(?=^\[|(?![^]))/m.exec(text)?.[0] : text;
  // TOML lets no table extend an array that was written inline.
  if (/^\s*["']?parts["']?\s*=/m.test(settings ?? ""))
    throw new Error(`${fileName} lists its parts as \`parts = [...]\`. Add the part to that list by hand.`);
  const gap = text === "" || /\n\r?\n$/.test(text) ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  const lines = Object.entries(keys).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  return `${gap}[[${isShared ? "tool.ferrule." : ""}parts]]\nkind = "${kind}"\n${lines.join("")}`;
}
