/** The files of a new project. */

import { lstat, mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Board } from "./protocol";

export const MAIN_FILE = "main.py";

/** Refuses, and writes nothing, if one of them is there already. */
export async function writeProject(folder: string, board: Board): Promise<void> {
  const files = Object.entries({ "ferrule.toml": `board = "${board.name}"\n`, [MAIN_FILE]: board.starter });
  for (const [name] of files) {
    const existing = await lstat(path.join(folder, name)).catch(() => undefined);
    if (existing) throw new Error(`${folder} already has a ${name}. Choose another folder.`);
  }
  await mkdir(folder, { recursive: true });
  for (const [name, text] of files) await writeFile(path.join(folder, name), text, { flag: "wx" });
}
