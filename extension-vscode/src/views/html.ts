import { randomBytes } from "node:crypto";
import * as vscode from "vscode";

/** Loads the one bundle that draws every page. The id tells it which. */
export function loadPage(webview: vscode.Webview, id: string, { extensionUri }: vscode.ExtensionContext): void {
  const dist = vscode.Uri.joinPath(extensionUri, "dist");
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  webview.html = html(webview, id, dist);
}

/** The page holds no text of anyone's, and may load nothing but its own three files. */
function html(webview: vscode.Webview, id: string, dist: vscode.Uri): string {
  const nonce = randomBytes(16).toString("base64");
  const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    `script-src 'nonce-${nonce}'`,
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Wilco</title>
    <link rel="stylesheet" href="${address("panel.css")}">
  </head>
  <body id="${id}"><script nonce="${nonce}" src="${address("panel.js")}" defer></script></body>
</html>`;
}
