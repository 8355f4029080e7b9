import * as vscode from "vscode";
import { attempt } from "../commands/register";
import type { Context } from "../context";
import type { Change } from "../model/store";
import { loadPage } from "./html";

/** Changes that come in a burst reach the page as one. */
const BATCH_MS = 30;

/** The extension's side of a view that is a web page. It holds what the page is to be told until it is in sight. */
export abstract class Page<To, From extends object> {
  /** Set while the page is loaded and listening. */
  private view: vscode.WebviewView | undefined;
  /** The page has been told nothing yet. */
  private loaded = false;
  private readonly outbox: To[] = [];
  private batch: NodeJS.Timeout | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(
    protected readonly context: Context,
    private readonly id: string,
  ) {
    this.listeners = vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(
        id,
        { resolveWebviewView: (view) => this.load(view) },
        { webviewOptions: { retainContextWhenHidden: true } },
      ),
      context.store.onChange((change) => {
        if (change.kind === "tasks") return;
        this.note?.(change);
        this.batch ??= setTimeout(() => this.flush(), BATCH_MS);
      }),
    );
  }

  dispose(): void {
    clearTimeout(this.batch);
    this.listeners.dispose();
  }

  /** Returns what the page has yet to hear of the store: all of it, if the page has just loaded. */
  protected abstract news(all: boolean): To | undefined;
  protected abstract handle(request: From): Promise<void>;
  protected note?(change: Change): void;
  protected inSight?(visible: boolean): void;

  /** Brings the view into sight, gives it the keyboard and tells it something. */
  protected async focus(message: To): Promise<void> {
    await vscode.commands.executeCommand(`${this.id}.focus`);
    this.post(message);
  }

  protected post(message: To): void {
    this.outbox.push(message);
    this.flush();
  }

  private load(view: vscode.WebviewView): void {
    loadPage(view.webview, this.id, this.context.extension);
    view.webview.onDidReceiveMessage((request: From | "ready") => {
      if (request !== "ready") return void attempt(() => this.handle(request));
      [this.view, this.loaded] = [view, true];
      this.flush();
    });
    this.inSight?.(view.visible);
    view.onDidChangeVisibility(() => {
      this.inSight?.(view.visible);
      this.flush();
    });
    view.onDidDispose(() => {
      this.inSight?.(false);
      this.view = undefined;
    });
  }

  private flush(): void {
    clearTimeout(this.batch);
    this.batch = undefined;
    if (!this.view?.visible) return;
    const news = this.news(this.loaded);
    this.loaded = false;
    for (const message of [...(news ? [news] : []), ...this.outbox.splice(0)])
      void this.view.webview.postMessage(message);
  }
}
