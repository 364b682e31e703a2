/** The files of a new project. */

import { lstat, mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Board } from "./protocol";

export interface Starter {
  board: Board;
  language: "MicroPython" | "Lua";
  /** The name of the program that the board runs at its start. */
  file: string;
  text: string;
}

export function starters(boards: Board[]): Starter[] {
  return [
    ...boards.map((board): Starter => ({
      board,
      language: "MicroPython",
      file: "main.py",
      text: board.starter,
    })),
    ...boards.flatMap((board): Starter[] =>
      board.luaStarter ? [{ board, language: "Lua", file: "init.lua", text: board.luaStarter }] : [],
    ),
  ];
}

/** Refuses, and writes nothing, if one of them is there already. */
export async function writeProject(folder: string, { board, file, text }: Starter): Promise<void> {
  const files = Object.entries({ "ferrule.toml": `board = "${board.name}"\n`, [file]: text });
  for (const [name] of files) {
    const existing = await lstat(path.join(folder, name)).catch(() => undefined);
    if (existing) throw new Error(`${folder} already has a ${name}. Choose another folder.`);
  }
  await mkdir(folder, { recursive: true });
  for (const [name, text] of files) await writeFile(path.join(folder, name), text, { flag: "wx" });
}
