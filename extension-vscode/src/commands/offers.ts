import * as vscode from "vscode";
import type { Context } from "../context";
import { inert } from "../model/text";
import { attempt, Stale } from "./register";

export interface Offer {
  level: "Information" | "Warning" | "Error";
  text: string;
  /** Whether its cause is still there. Once that has gone, the buttons stay dead, even if the like comes again. */
  stands: () => boolean;
  buttons: Record<string, () => unknown>;
  /** Buttons that do not depend on it. */
  always?: Record<string, () => unknown>;
}

/** Shows a notification with buttons. VS Code lets no extension take one back, so it may be clicked hours later. */
export function offer({ store }: Context, { level, text, stands, buttons, always = {} }: Offer): void {
  let stale = false;
  const listener = store.onChange(() => (stale ||= !stands()));
  void attempt(async () => {
    const labels = Object.keys({ ...buttons, ...always });
    const choice = await vscode.window[`show${level}Message`](inert(text), ...labels);
    listener.dispose();
    if (!choice) return;
    if (stale && choice in buttons) throw new Stale();
    await (buttons[choice] ?? always[choice])?.();
  });
}

export function offerRestart(context: Context, text: string): void {
  const { store, session } = context;
  const state = () => `${store.connected} ${session.server?.pid ?? 0}`;
  const offered = state();
  const buttons = { "Restart Server": () => vscode.commands.executeCommand("wilco.restartServer") };
  offer(context, { level: "Warning", text, stands: () => state() === offered, buttons });
}
