import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Context } from "../context";
import { type Overview, overviewOf } from "../model/overview";

/** Keeps the status bar, and the keys that the manifest's `when` clauses read, up to date. */
export function showStatus({ store }: Context): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("wilco.status", vscode.StatusBarAlignment.Left);
  item.name = "Wilco";
  let shown: Overview | undefined;

  const listener = store.onChange(({ kind }) => {
    if (kind === "status" || kind === "reset" || kind === "window") {
      void vscode.commands.executeCommand("setContext", "wilco.server", store.status.kind);
      void vscode.commands.executeCommand("setContext", "wilco.paused", store.window.paused);
    }
    const overview = overviewOf(store);
    // One turn moves every queued message, and each update of the item is a call to the window.
    if (isDeepStrictEqual(overview, shown)) return;
    shown = overview;
    if (!overview) return item.hide();
    item.text = `$(${overview.icon}) ${overview.text}`;
    item.tooltip = overview.detail;
    item.accessibilityInformation = { label: overview.text };
    item.command = overview.needed ? "wilco.goToNext" : "workbench.view.extension.wilco";
    item.backgroundColor =
      overview.level === "plain" ? undefined : new vscode.ThemeColor(`statusBarItem.${overview.level}Background`);
    item.show();
  });
  return vscode.Disposable.from(item, listener);
}
