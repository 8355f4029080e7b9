// What every script needs first. It imports no package, since none may be installed yet.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { which } from "./tools.mjs";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** A failure whose message says all that a person needs. */
export class Failure extends Error {}

/** Resolves a path as its author meant it: npm runs scripts in the repository, and keeps their folder in INIT_CWD. */
export const callersPath = (path) => resolve(process.env.INIT_CWD ?? ".", path);

/** Runs a program in the repository, on this terminal, and returns its exit status. */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (error) throw new Failure(`cannot run ${program}: ${error.message}`);
  return status ?? 1;
}

/** Runs a program and returns what it printed. If it fails, that is the error. */
export function output(program, args, options = {}) {
  const { status, error, stdout, stderr } = spawnSync(program, args, { cwd: root, encoding: "utf8", ...options });
  if (error) throw new Failure(`cannot run ${program}: ${error.message}`);
  if (status !== 0) throw new Failure((stderr + stdout).trim() || `${program} failed`);
  return stdout;
}

/** Checks for Go, and installs the npm packages unless they are newer than the lock file. */
export function prepare() {
  if (process.platform === "win32") throw new Failure("Wilco runs on Linux and macOS; on Windows, run this in WSL");
  if (!which("go")) throw new Failure("Go is not on PATH; install it from https://go.dev/dl and try again");

  const changed = (...path) => statSync(join(root, ...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules", ".package-lock.json") >= changed("package-lock.json")) return;
  if (run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"]) !== 0) throw new Failure("npm ci failed");
}

/** Runs a script's body, and shows a Failure as one line. */
export async function main(body) {
  try {
    await body(process.argv.slice(2));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
}
