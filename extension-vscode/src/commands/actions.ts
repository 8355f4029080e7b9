// What a person can do about a message or a pane, whether from the panel, a tree or a toast.
import * as vscode from "vscode";
import { isRefusal } from "../client/connection";
import type { Context } from "../context";
import { isRunning } from "../model/layout";
import type { Outgoing } from "../model/panel";
import { describeError, inert } from "../model/text";
import { type Action, All, Code, type Message, type Pane } from "../protocol.gen";
import { surroundings } from "../terminals/environment";
import { showLastScreen } from "../terminals/last-screen";
import { attempt } from "./register";

export async function send({ session }: Context, message: Outgoing): Promise<Message[]> {
  if (message.to === All) return session.call("message/broadcast", message);
  return [await session.call("message/send", message)];
}

/** Carries out one of the actions that the server offers on a message. */
export async function perform(context: Context, { id, to }: Message, action: Action): Promise<void> {
  const { session, store } = context;
  const target = () => {
    const pane = store.paneNamed(to);
    if (!pane) throw new Error(`${to} is not an agent of this window.`);
    return pane;
  };
  switch (action) {
    case "submit":
    case "discard":
      return onComposer(context, target, () => session.call(`message/${action}`, { id }));
    case "pasteAnyway":
      await session.call("message/pasteAnyway", { id });
      return showPane(context, target());
    case "withdraw":
    case "resend":
    case "release":
      await session.call(`message/${action}`, { id });
      return;
    case "resume":
      await session.call("window/resume", {});
      return;
    case "setDraftAside":
      return setDraftAside(context, target());
    case "restart":
      return resumePane(context, target());
    case "show":
      return showPane(context, target());
  }
}

/** Runs a request that presses keys in a composer. Where the server will not or cannot, the person gets to look. */
export async function onComposer(context: Context, pane: () => Pane, request: () => Promise<unknown>): Promise<void> {
  try {
    await request();
  } catch (error) {
    if (!isRefusal(error, Code.Edited) && !isRefusal(error, Code.NoEffect)) throw error;
    void vscode.window.showWarningMessage(inert(describeError(error)));
    await showPane(context, pane());
  }
}

export async function showPane(context: Context, pane: Pane): Promise<void> {
  if (isRunning(pane)) return context.tabs.show(pane);
  if (!pane.lost) return showLastScreen(pane);
  void attempt(async () => {
    const text = `${pane.name} ended with its server. Resume reopens its conversation.`;
    if (await vscode.window.showInformationMessage(inert(text), "Resume")) await resumePane(context, pane);
  });
}

export async function resumePane({ session, binary, tabs }: Context, pane: Pane): Promise<void> {
  const terminal = await surroundings(binary.existingFolder(pane.cwd));
  tabs.show(await session.call("pane/restart", { pane: pane.id, ...terminal }));
}

export async function setDraftAside(context: Context, pane: Pane): Promise<void> {
  const { session, store } = context;
  await onComposer(
    context,
    () => pane,
    async () => {
      await session.call("pane/setDraftAside", { pane: pane.id });
      void attempt(async () => {
        const text = `Your draft in ${pane.name} is set aside. It stays in the Agents view.`;
        const choice = await vscode.window.showInformationMessage(inert(text), "Restore", "Copy");
        if (choice) await (choice === "Copy" ? copyDraft : restoreDraft)(context, store.panes.get(pane.id) ?? pane);
      });
    },
  );
}

export async function restoreDraft(context: Context, pane: Pane): Promise<void> {
  await showPane(context, await context.session.call("pane/restoreDraft", { pane: pane.id }));
}

export async function copyDraft({ session }: Context, pane: Pane): Promise<void> {
  await vscode.env.clipboard.writeText((await session.call("pane/savedDraft", { pane: pane.id })).text);
  vscode.window.setStatusBarMessage("The draft is copied", 4000);
}
