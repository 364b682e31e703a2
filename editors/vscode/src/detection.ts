/** Tells a board's code from ordinary Python and Lua, with which it shares VS Code's languages. */

import { readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";

/** Left out: `ujson`, `neopixel` and `network`, which ordinary Python projects import too. */
const BOARD_MODULES = new Set(
  `machine micropython rp2 pyb esp esp32 framebuf uctypes picozero uasyncio ubinascii ubluetooth ucollections
   uerrno uhashlib uio umachine umqtt uos urandom ure urequests uselect usocket ustruct usys utime`.split(
    /\s+/,
  ),
);
const MOST_FILES_READ_PER_FOLDER = 100;
const LARGEST_FILE_READ = 1 << 20;
const LONG_STRING_OR_COMMENT = /"""[^]*?"""|'''[^]*?'''|#.*/g;
/** Indented imports do not count: portable code tries `import utime` and falls back. */
const TOP_LEVEL_IMPORT = /^\uFEFF?(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))/gm;

/** The packages and modules that `source` always imports. */
export function importedNames(source: string): string[] {
  const imports = source.replace(LONG_STRING_OR_COMMENT, "").matchAll(TOP_LEVEL_IMPORT);
  return [...imports].flatMap(([, from, list]) =>
    (from ?? list ?? "").split(",").flatMap((item) => /\w+/.exec(item) ?? []),
  );
}

const LUA_STRING_OR_COMMENT =
  /(?:--)?\[(=*)\[[^]*?(?:\]\1\]|$)|--.*|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/g;
/** Names that are NodeMCU's alone. A bare `node` or `file` is a common variable. */
const NODEMCU_NAME =
  /(?<![\w.:])(?:gpio\.(?:mode|config|trig|write)|tmr\.(?:create|alarm|delay|now)|wifi\.(?:setmode|sta|ap)|node\.(?:heap|chipid|dsleep))\b/g;

/** Whether Lua source uses NodeMCU's modules, and not variables of its own with their names. */
export function usesNodeMcu(source: string): boolean {
  const code = source.replace(LUA_STRING_OR_COMMENT, " ");
  const modules = new Set(Array.from(code.matchAll(NODEMCU_NAME), ([name]) => name.split(".")[0] ?? ""));
  const defines = (name: string): boolean =>
    new RegExp(`(?<![\\w.])${name}\\s*=(?!=|\\s*${name}\\b)`).test(code);
  return [...modules].some((name) => !defines(name));
}

/** A file's text, or none if it is missing, huge or no ordinary file. */
async function readText(file: string): Promise<string> {
  try {
    const facts = await stat(file);
    return facts.isFile() && facts.size <= LARGEST_FILE_READ ? await readFile(file, "utf8") : "";
  } catch {
    return "";
  }
}

/** `folder`, then its parents as far as `top`, or as far as the root. */
function upwards(folder: string, top?: string): string[] {
  const parent = path.dirname(folder);
  const isLast = parent === folder || (top !== undefined && path.relative(top, folder) === "");
  return isLast ? [folder] : [folder, ...upwards(parent, top)];
}

async function some<T>(items: T[], holds: (item: T) => Promise<boolean>): Promise<boolean> {
  for (const item of items) if (await holds(item)) return true;
  return false;
}

interface Folder {
  entries: string[];
  /** The name of its file of settings. */
  settings?: string;
}

function remembered<T>(compute: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (key) => {
    const answer = answers.get(key) ?? compute(key);
    answers.set(key, answer);
    return answer;
  };
}

/** Looks at each folder once, so make a new one when files change. */
export class Detector {
  private readonly folder = remembered(async (folder): Promise<Folder> => {
    const entries = await readdir(folder).catch((): string[] => []);
    const pyproject = await readText(path.join(folder, "pyproject.toml"));
    const shared = /^\[\[?tool\.ferrule\b/m.test(pyproject) ? "pyproject.toml" : undefined;
    return { entries, settings: entries.includes("ferrule.toml") ? "ferrule.toml" : shared };
  });

  private readonly importsIn = remembered(async (folder): Promise<string[]> =>
    (await this.sourcesIn(folder, ".py")).flatMap(importedNames),
  );

  private readonly holdsNodeMcu = remembered(async (folder): Promise<boolean> =>
    (await this.sourcesIn(folder, ".lua")).some(usesNodeMcu),
  );

  /**
   * Whether a file with this text is MicroPython.
   *
   * Its neighbours count only inside a workspace folder: files that share `Downloads` have nothing in common.
   */
  async isMicroPython(source: string, file?: string, workspace?: string): Promise<boolean> {
    const imports = importedNames(source);
    if (file === undefined) return imports.some((name) => BOARD_MODULES.has(name));

    const home = path.dirname(file);
    if (await this.settingsFile(home)) return true;

    const project = upwards(home, workspace ?? home);
    const needsBoard = (names: string[]): Promise<boolean> =>
      some(names, async (name) => BOARD_MODULES.has(name) && !(await this.definesModule(project, name)));
    if (await needsBoard(imports)) return true;
    if (workspace === undefined) return false;

    const related = [
      ...project.flatMap((folder) => [folder, path.join(folder, "lib")]),
      ...imports.map((name) => path.join(home, name)),
    ];
    return some(related, async (folder) => needsBoard(await this.importsIn(folder)));
  }

  /** Whether a Lua file with this text is Ferrule's. Its neighbours count as they do for Python. */
  async isBoardLua(source: string, file?: string, workspace?: string): Promise<boolean> {
    if (usesNodeMcu(source)) return true;
    if (file === undefined) return false;
    const home = path.dirname(file);
    if (await this.settingsFile(home)) return true;
    return workspace !== undefined && some(upwards(home, workspace), this.holdsNodeMcu);
  }

  /** The nearest file of settings, in `home` or above it. */
  async settingsFile(home: string): Promise<string | undefined> {
    for (const folder of upwards(home)) {
      const { settings } = await this.folder(folder);
      if (settings) return path.join(folder, settings);
    }
    return undefined;
  }

  private async sourcesIn(folder: string, extension: string): Promise<string[]> {
    const files = (await this.folder(folder)).entries.filter((name) => name.endsWith(extension));
    return Promise.all(
      files.slice(0, MOST_FILES_READ_PER_FOLDER).map((name) => readText(path.join(folder, name))),
    );
  }

  /** A project's own `machine.py` is no sign of a board. */
  private definesModule(folders: string[], name: string): Promise<boolean> {
    return some(folders, async (folder) => {
      const { entries } = await this.folder(folder);
      return (
        entries.includes(`${name}.py`) ||
        (await this.folder(path.join(folder, name))).entries.includes("__init__.py")
      );
    });
  }
}
