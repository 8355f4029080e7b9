import * as vscode from "vscode";

/** The trees wait for this, so it has to end even if the terminal never comes to the front. */
const PATIENCE_MS = 5000;

/** Gives a terminal the keyboard, and settles once it has that. `Terminal.show` never says when, but the command does. */
export async function focus(terminal: vscode.Terminal): Promise<void> {
  terminal.show();
  if (vscode.window.activeTerminal !== terminal) await nextChange();
  if (vscode.window.activeTerminal !== terminal || terminal.exitStatus) return;
  await vscode.commands.executeCommand("workbench.action.terminal.focus");
}

function nextChange(): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(overdue);
      listeners.dispose();
      resolve();
    };
    const overdue = setTimeout(done, PATIENCE_MS);
    const { onDidChangeActiveTerminal, onDidCloseTerminal } = vscode.window;
    const listeners = vscode.Disposable.from(onDidChangeActiveTerminal(done), onDidCloseTerminal(done));
  });
}
