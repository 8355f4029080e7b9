import * as vscode from "vscode";
import type { Context } from "../context";
import { glanceAt } from "../model/glance";

/** Keeps the status bar, and the keys that the manifest's `when` clauses read, up to date. */
export function showStatus({ store }: Context): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("wilco.status", vscode.StatusBarAlignment.Left);
  item.name = "Wilco";

  const listener = store.onChange(({ kind }) => {
    if (kind === "status" || kind === "reset" || kind === "window") {
      void vscode.commands.executeCommand("setContext", "wilco.server", store.status.kind);
      void vscode.commands.executeCommand("setContext", "wilco.paused", store.window.paused);
    }
    const glance = glanceAt(store);
    if (!glance) return item.hide();
    item.text = `$(${glance.icon}) ${glance.text}`;
    item.tooltip = glance.detail;
    item.accessibilityInformation = { label: glance.text };
    item.command = glance.needed ? "wilco.goToNext" : "workbench.view.extension.wilco";
    item.backgroundColor =
      glance.level === "plain" ? undefined : new vscode.ThemeColor(`statusBarItem.${glance.level}Background`);
    item.show();
  });
  return vscode.Disposable.from(item, listener);
}
