/**
 * Builds `editors/vscode/ferrule.vsix` for this computer's platform, with the server inside.
 *
 *   --install        also install it in VS Code
 *   --editor NAME    the editor's command, if it is not `code`
 *   --server FILE    bundle this server rather than make a release build
 */

import { createVSIX } from "@vscode/vsce";
import spawn from "cross-spawn";
import { build } from "esbuild";
import { chmod, copyFile, mkdir, rm } from "node:fs/promises";
import path from "node:path";
import { parseArgs } from "node:util";

const extension = path.resolve(__dirname, "..");
const repository = path.resolve(extension, "../..");
const dist = path.join(extension, "dist");
const vsix = path.join(extension, "ferrule.vsix");

function run(command: string, args: string[], advice: string): void {
  const { status, error } = spawn.sync(command, args, { cwd: repository, stdio: "inherit" });
  if (error) throw new Error(`Could not start \`${command}\`. ${advice}`);
  if (status !== 0) throw new Error(`\`${command} ${args.join(" ")}\` failed.`);
}

async function main(): Promise<void> {
  const { values: options } = parseArgs({
    options: {
      install: { type: "boolean" },
      editor: { type: "string", default: "code" },
      server: { type: "string" },
    },
  });
  const program = process.platform === "win32" ? "ferrule.exe" : "ferrule";
  if (!options.server) run("cargo", ["build", "--release", "--locked"], "Install Rust first.");
  const targetFolder = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");

  await rm(dist, { recursive: true, force: true });
  await mkdir(dist);
  await copyFile(options.server ?? path.join(targetFolder, "release", program), path.join(dist, program));
  await chmod(path.join(dist, program), 0o755);
  await copyFile(path.join(repository, "NOTICE"), path.join(dist, "NOTICE"));
  await copyFile(path.join(repository, "LICENSE"), path.join(extension, "LICENSE"));
  await build({
    entryPoints: [path.join(extension, "src/extension.ts")],
    outdir: dist,
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  await build({
    entryPoints: ["board.ts", "board.css", "profile.ts", "profile.css"].map((name) =>
      path.join(extension, "panel", name),
    ),
    outdir: path.join(dist, "panel"),
    bundle: true,
    minify: true,
  });
  await createVSIX({
    cwd: extension,
    packagePath: vsix,
    target: `${process.platform}-${process.arch === "arm" ? "armhf" : process.arch}`,
    dependencies: false,
    allowMissingRepository: true,
  });

  if (options.install) {
    const advice = `In VS Code, choose "Extensions: Install from VSIX..." and pick ${vsix}`;
    run(options.editor, ["--install-extension", path.relative(repository, vsix), "--force"], advice);
  }
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
