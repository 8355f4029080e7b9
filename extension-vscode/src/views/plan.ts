import * as vscode from "vscode";
import type { FromPlan, Plan, ToPlan } from "../model/team";
import { loadPage } from "./html";

const PAGE = "wilco.plan";
let open: vscode.WebviewPanel | undefined;

/**
 * Shows all that a team's file would start, and settles if the person agrees. It takes a page: a dialog
 * may cut a long text short, and an editor makes links of it.
 */
export function approve(extension: vscode.ExtensionContext, plan: Plan): Promise<void> {
  open?.dispose();
  const panel = (open = vscode.window.createWebviewPanel(PAGE, "Start Team", vscode.ViewColumn.Active));
  loadPage(panel.webview, PAGE, extension);
  return new Promise((resolve, reject) => {
    panel.onDidDispose(() => reject(new vscode.CancellationError()));
    panel.webview.onDidReceiveMessage((request: FromPlan | "ready") => {
      if (request === "ready") return void panel.webview.postMessage({ type: "plan", plan } satisfies ToPlan);
      if (request.approved) resolve();
      panel.dispose();
    });
  });
}
