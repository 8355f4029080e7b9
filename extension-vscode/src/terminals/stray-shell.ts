import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type * as vscode from "vscode";

/**
 * VS Code opens a shell in a panel that is empty at start-up, as one is until the agents' tabs are back.
 * This tells that shell by its being unnamed, untouched and under a minute old.
 */
export async function isStrayShell(terminal: vscode.Terminal): Promise<boolean> {
  const pid = await terminal.processId;
  if (!pid || terminal.creationOptions.name) return false;
  const age = await promisify(execFile)("ps", ["-o", "etime=", "-p", `${pid}`]).catch(() => undefined);
  return /^\s*00:\d\d\s*$/.test(age?.stdout ?? "") && !terminal.state.isInteractedWith;
}
