// An agent's tab closes with it. Its last screen, which often says why, opens as a read-only document.
import * as vscode from "vscode";
import type { Context } from "../context";
import type { Pane } from "../protocol.gen";

const scheme = "wilco-screen";

export function serveLastScreens({ session }: Context): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: async ({ query }) =>
      (await session.call("pane/read", { pane: query, scrollback: true })).text,
  });
}

export async function showLastScreen(pane: Pane): Promise<void> {
  // The fragment keeps VS Code from showing its copy of an earlier exit.
  const uri = vscode.Uri.from({ scheme, path: `/${pane.name} (exited)`, query: pane.id, fragment: `${Date.now()}` });
  await vscode.window.showTextDocument(uri, { preview: true });
}
