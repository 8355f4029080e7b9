import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Context } from "../context";
import { type Glance, glanceAt } from "../model/glance";

/** Keeps the status bar, and the keys that the manifest's `when` clauses read, up to date. */
export function showStatus({ store }: Context): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("wilco.status", vscode.StatusBarAlignment.Left);
  item.name = "Wilco";
  let shown: Glance | undefined;

  const listener = store.onChange(({ kind }) => {
    if (kind === "status" || kind === "reset" || kind === "window") {
      void vscode.commands.executeCommand("setContext", "wilco.server", store.status.kind);
      void vscode.commands.executeCommand("setContext", "wilco.paused", store.window.paused);
    }
    const glance = glanceAt(store);
    // One turn moves every queued message, and each update of the item is a call to the window.
    if (isDeepStrictEqual(glance, shown)) return;
    shown = glance;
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
