import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { perform, send } from "../commands/actions";
import { attempt } from "../commands/register";
import type { Context } from "../context";
import { type FromPanel, type Outgoing, PANEL_COMMANDS, type Surroundings, type ToPanel } from "../model/panel";
import { type Filter, NO_FILTER } from "../model/rows";
import type { Change } from "../model/store";
import { targetsOf } from "../model/targets";
import { describeError } from "../model/text";
import { openProblem } from "./problems";

const VIEW = "wilco.messages";
/** Changes that come in a burst reach the page as one. */
const BATCH_MS = 30;

/** The extension's side of the Messages panel: it passes changes to the page, and clicks to the server. */
export class MessagesPanel {
  /** Set while the page is loaded and listening. */
  private view: vscode.WebviewView | undefined;
  /** The messages that the page has not heard the last of. */
  private stale: Set<string> | "all" = "all";
  private readonly outbox: ToPanel[] = [];
  private batch: NodeJS.Timeout | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(private readonly context: Context) {
    this.listeners = vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(
        VIEW,
        { resolveWebviewView: (view) => this.load(view) },
        { webviewOptions: { retainContextWhenHidden: true } },
      ),
      context.store.onChange((change) => this.note(change)),
    );
  }

  /** Opens the panel on the messages that pass a filter, with the keyboard on one of them. */
  async reveal(filter: Partial<Filter>, id?: string): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    this.post({ type: "reveal", filter: { ...NO_FILTER, ...filter }, id });
  }

  dispose(): void {
    clearTimeout(this.batch);
    this.listeners.dispose();
  }

  private load(view: vscode.WebviewView): void {
    const dist = vscode.Uri.joinPath(this.context.extension.extensionUri, "dist");
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    view.webview.html = page(view.webview, dist);
    view.webview.onDidReceiveMessage((request: FromPanel) => attempt(() => this.handle(view, request)));
    const { session } = this.context;
    session.watchPeers(VIEW, view.visible);
    view.onDidChangeVisibility(() => {
      session.watchPeers(VIEW, view.visible);
      this.flush();
    });
    view.onDidDispose(() => {
      session.watchPeers(VIEW, false);
      this.view = undefined;
      this.stale = "all";
    });
  }

  private async handle(view: vscode.WebviewView, request: FromPanel): Promise<void> {
    const { store, session } = this.context;
    switch (request.type) {
      case "ready":
        this.view = view;
        this.stale = "all";
        return this.flush();
      case "send":
        return this.post(await this.receipt(request.message));
      case "act": {
        const message = store.messages.get(request.id);
        if (message) await attempt(() => perform(this.context, message, request.action));
        return this.post({ type: "acted", id: request.id });
      }
      case "copy":
        return vscode.env.clipboard.writeText(store.messages.get(request.id)?.body ?? "");
      case "openProblem": {
        const problem = store.window.problems[request.index];
        return problem && openProblem(problem);
      }
      case "loadOlder":
        return session.loadOlderMessages();
      case "command":
        if (PANEL_COMMANDS.includes(request.command)) await vscode.commands.executeCommand(`wilco.${request.command}`);
    }
  }

  private async receipt(message: Outgoing): Promise<ToPanel> {
    try {
      const repeated = (await send(this.context, message)).some(({ duplicate }) => duplicate);
      return { type: "sent", accepted: true, note: repeated ? "The same message is already on its way." : "" };
    } catch (error) {
      return { type: "sent", accepted: false, note: describeError(error) };
    }
  }

  private note(change: Change): void {
    if (change.kind === "tasks") return;
    if (change.kind === "reset") this.stale = "all";
    if (change.kind === "messages" && this.stale !== "all") {
      for (const id of [...change.changed.map((message) => message.id), ...change.cleared]) this.stale.add(id);
    }
    this.batch ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  private post(message: ToPanel): void {
    this.outbox.push(message);
    this.flush();
  }

  private flush(): void {
    clearTimeout(this.batch);
    this.batch = undefined;
    if (!this.view?.visible) return;

    const { messages } = this.context.store;
    const ids = [...(this.stale === "all" ? messages.keys() : this.stale)];
    const update: ToPanel = {
      type: "update",
      surroundings: this.surroundings(),
      reset: this.stale === "all",
      changed: ids.flatMap((id) => messages.get(id) ?? []),
      cleared: ids.filter((id) => !messages.has(id)),
    };
    this.stale = new Set();
    for (const message of [update, ...this.outbox.splice(0)]) void this.view.webview.postMessage(message);
  }

  private surroundings(): Surroundings {
    const { status, window, panes, older } = this.context.store;
    const { paused, deepQueue, problems, peers } = window;
    return { status, paused, deepQueue, problems, targets: targetsOf(panes.values(), peers), hasOlder: !!older };
  }
}

/** The page holds no text of anyone's, and may load nothing but its own three files. */
function page(webview: vscode.Webview, dist: vscode.Uri): string {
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
    <title>Messages</title>
    <link rel="stylesheet" href="${address("panel.css")}">
  </head>
  <body><script nonce="${nonce}" src="${address("panel.js")}" defer></script></body>
</html>`;
}
