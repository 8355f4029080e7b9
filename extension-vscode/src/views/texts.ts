// Texts that are in no file open as read-only documents.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

const scheme = "wilco-text";
/** Each is here only while its editor opens. VS Code keeps it from then on. */
const opening = new Map<string, string>();

export function serveTexts(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: ({ query }) => opening.get(query) ?? "This was not kept. Open it again from Wilco.",
  });
}

/** The end of the name chooses the language. */
export async function showText(name: string, text: string): Promise<void> {
  const query = randomUUID();
  opening.set(query, text);
  try {
    await vscode.window.showTextDocument(vscode.Uri.from({ scheme, path: `/${name}`, query }), { preview: true });
  } finally {
    opening.delete(query);
  }
}
