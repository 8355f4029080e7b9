import { execFile } from "node:child_process";
import { constants, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { asPerson, type Environment } from "../client/binary";
import { afterStartUp, parseEnvironment } from "../client/shell";
import type { SpawnParams } from "../protocol.gen";

/** The surroundings that an agent started in `cwd` gets. */
export async function surroundings(cwd: string): Promise<Pick<SpawnParams, "env" | "light">> {
  const { Light, HighContrastLight } = vscode.ColorThemeKind;
  return {
    env: Object.entries(await terminalEnvironment(cwd)).map(([name, value = ""]) => `${name}=${value}`),
    light: [Light, HighContrastLight].includes(vscode.window.activeColorTheme.kind),
  };
}

/** The variables that a program started from a new terminal in `cwd` would have. */
export async function terminalEnvironment(cwd: string): Promise<Environment> {
  const env = await startingEnvironment(cwd);
  if (vscode.workspace.getConfiguration("terminal.integrated").get<boolean>("inheritEnv", true)) return env;
  // A terminal then starts with next to nothing, and leaves PATH to its shell.
  const path = vscode.env.shell || (env.SHELL ?? "/bin/sh");
  return asPerson(await afterStartUp(env, { path, cwd, platform: process.platform, editorPath: process.env.PATH }));
}

/**
 * The variables that a terminal starts with. Settings and other extensions add to them and no API tells
 * the result, so a hidden terminal is asked. It answers through a pipe, which keeps secrets off the disk.
 */
async function startingEnvironment(cwd: string): Promise<Environment> {
  const dir = await mkdtemp(join(tmpdir(), "wilco-"));
  try {
    const pipe = join(dir, "env");
    await promisify(execFile)("mkfifo", [pipe]);
    const answer = await ask(pipe, cwd);
    if (!answer) throw new Error(`VS Code could not open a terminal in ${cwd}.`);
    return asPerson(parseEnvironment(answer));
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

async function ask(pipe: string, cwd: string): Promise<string> {
  const answer = readFile(pipe, "utf8");
  const probe = vscode.window.createTerminal({
    name: "Wilco",
    shellPath: "/bin/sh",
    shellArgs: ["-c", 'exec /usr/bin/env -0 >"$0"', pipe],
    cwd,
    hideFromUser: true,
    isTransient: true,
  });
  const closing = vscode.window.onDidCloseTerminal((terminal) => {
    // A terminal that failed to start never opens the pipe, and the read would wait for ever.
    const flag = constants.O_WRONLY | constants.O_NONBLOCK;
    if (terminal === probe) writeFile(pipe, "", { flag }).catch(() => undefined);
  });
  return answer.finally(() => void closing.dispose());
}
