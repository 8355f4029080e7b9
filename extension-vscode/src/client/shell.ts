import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { basename, delimiter } from "node:path";
import type { Environment } from "./binary";

/** What VS Code allows a shell for the same question. */
const PATIENCE_MS = 10_000;
/** Start-up files test the first to skip what needs a person. The shell sets the others for itself. */
const OF_THE_ASKING = ["VSCODE_RESOLVING_ENVIRONMENT", "SHLVL", "_"];

/** Reads the output of `env -0`. */
export function parseEnvironment(output: string): Environment {
  const entries = output.split("\0").filter(Boolean);
  return Object.fromEntries(entries.map(nameAndValue));
}

function nameAndValue(entry: string): [string, string] {
  const equals = entry.indexOf("=");
  return [entry.slice(0, equals), entry.slice(equals + 1)];
}

export interface Shell {
  path: string;
  cwd: string;
  platform: NodeJS.Platform;
  /** The editor's own PATH, which is the best guess if the shell does not answer. */
  editorPath: string | undefined;
}

/** The variables that a terminal which began with `env` has once its shell has read the person's start-up files. */
export async function afterStartUp(env: Environment, shell: Shell, patience = PATIENCE_MS): Promise<Environment> {
  const answer = await ask(env, shell, patience);
  if (!answer) {
    const folders = [shell.editorPath, env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
    return { ...env, PATH: [...new Set(folders)].join(delimiter) };
  }
  return Object.fromEntries(Object.entries(parseEnvironment(answer)).filter(([name]) => !OF_THE_ASKING.includes(name)));
}

function ask(env: Environment, { path, cwd, platform }: Shell, patience: number): Promise<string | undefined> {
  // VS Code's terminals are login shells on macOS only. The C shells take -l with no other argument.
  const login = platform === "darwin" && !basename(path).endsWith("csh") ? ["-l"] : [];
  // Start-up files may print, and may leave a program running that holds the output open.
  const mark = randomUUID();
  const child = spawn(path, [...login, "-i", "-c", `echo ${mark}; /usr/bin/env -0; echo ${mark}`], {
    cwd,
    env: { ...env, VSCODE_RESOLVING_ENVIRONMENT: "1" },
    stdio: ["ignore", "pipe", "ignore"],
    detached: true,
  });
  return new Promise((resolve) => {
    const finish = (answer?: string) => {
      clearTimeout(deadline);
      resolve(answer);
    };
    const deadline = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout.destroy();
      finish();
    }, patience);
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const [, answer, after] = (output += text).split(`${mark}\n`);
      if (after !== undefined) finish(answer);
    });
    child.on("error", () => finish()).on("close", () => finish());
  });
}
