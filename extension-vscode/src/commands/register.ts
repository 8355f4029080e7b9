import * as vscode from "vscode";
import { isRefusal } from "../client/connection";
import { DOUBLE_CLICK_MS } from "../model/clicks";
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

/** When a row's button was last clicked, or last changed the rows. */
let rowsStirredAt = -Infinity;

/** For a command after which another button may be under the pointer. A double click on a row runs it once. */
export function once<Row>(run: (row?: Row) => Promise<void>): (row?: Row) => Promise<void> {
  return async (row) => {
    if (!row) return run();
    if (performance.now() - rowsStirredAt < DOUBLE_CLICK_MS) return;
    rowsStirredAt = performance.now();
    await run(row);
    rowsStirredAt = performance.now();
  };
}

/** Says that a button was for a state that has passed. */
export class Stale extends Error {
  constructor() {
    super("That is out of date, so nothing was done.");
  }
}

const needsRestart = new vscode.EventEmitter<string>();
/** Gives the reason when a request has failed for which the server has to be restarted. */
export const onNeedsRestart = needsRestart.event;

/** Runs something that the person asked for, and tells them in one line if it fails. */
export async function attempt(run: () => unknown): Promise<void> {
  try {
    await run();
  } catch (error) {
    if (error instanceof vscode.CancellationError) return;
    if (isRefusal(error, Code.VersionMismatch) || isRefusal(error, Code.NoAnswer)) needsRestart.fire(error.message);
    else if (error instanceof Stale) void vscode.window.showInformationMessage(error.message);
    else void vscode.window.showErrorMessage(inert(describeError(error)));
  }
}
