import * as vscode from "vscode";
import { isRefusal } from "../client/connection";
import { describeError, inert } from "../model/text";
import { Code } from "../protocol.gen";

/** Commands by id. What each is given depends on the menu that it is in. */
export type Commands = Record<string, (...args: never[]) => unknown>;

export function register(commands: Commands): vscode.Disposable {
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([id, run]) =>
      vscode.commands.registerCommand(id, (...args: never[]) => attempt(() => run(...args))),
    ),
  );
}

/** Runs something that the person asked for, and tells them in one line if it fails. */
export async function attempt(run: () => unknown): Promise<void> {
  try {
    await run();
  } catch (error) {
    if (error instanceof vscode.CancellationError) return;
    if (isRefusal(error, Code.VersionMismatch) || isRefusal(error, Code.NoAnswer)) void offerRestart(error.message);
    else void vscode.window.showErrorMessage(inert(describeError(error)));
  }
}

export async function offerRestart(reason: string): Promise<void> {
  const choice = await vscode.window.showWarningMessage(inert(reason), "Restart Server");
  if (choice) await vscode.commands.executeCommand("wilco.restartServer");
}
