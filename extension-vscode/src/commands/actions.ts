// What a person can do about a message or a pane, whether from the panel, a tree or a toast.
import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { isRefusal } from "../client/connection";
import type { Context } from "../context";
import { actionsOf, agentOf } from "../model/inbox";
import { isResumable, isRunning } from "../model/layout";
import type { Outgoing } from "../model/panel";
import { describeError, excerpt, inert, plural } from "../model/text";
import { type Action, All, Code, type Message, type Pane } from "../protocol.gen";
import { surroundings } from "../terminals/environment";
import { showText } from "../views/texts";
import { replaceFolder } from "./folders";
import { offer } from "./offers";
import { ask } from "./prompts";
import { attempt, Stale } from "./register";

export async function send({ session }: Context, message: Outgoing): Promise<Message[]> {
  if (message.to === All) return session.call("message/broadcast", message);
  return [await session.call("message/send", message)];
}

/** Asks for an answer to a message in the inbox, which it also marks as read. */
export async function reply({ session }: Context, { id, from, body }: Message): Promise<void> {
  // With no target named, the server finds the sender, also after a rename.
  await ask({ title: `Reply to ${from}`, prompt: excerpt(body) }, (answer) =>
    session.call("message/send", { to: "", body: answer, replyTo: id }),
  );
}

/** Carries out one of the actions that the server offers on a message, if it still does. */
export async function perform(context: Context, message: Message | undefined, action: Action): Promise<void> {
  const { session, store } = context;
  if (!message || (action !== "show" && !actionsOf(message).includes(action))) throw new Stale();
  const { id, to } = message;
  const target = () => {
    const name = agentOf(message) ?? to;
    const pane = store.paneNamed(name);
    if (!pane) throw new Error(`${name} is not an agent of this window.`);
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
    case "markRead":
      await session.call("message/taken", { ids: [id], outcome: "read" });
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
    case "showWindow":
      return showWindow(context, to);
  }
}

async function showWindow({ store }: Context, address: string): Promise<void> {
  const folder = address.slice(0, address.lastIndexOf("/"));
  const peer = store.window.peers.find((each) => each.address === folder || each.workspace === folder);
  if (!peer) throw new Error(`The Wilco server of ${folder} is not running. Open that folder to start it.`);
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(peer.workspace), { forceNewWindow: true });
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
  const { store, session, tabs } = context;
  if (pane.unseen) void attempt(() => session.call("pane/seen", { pane: pane.id }));
  if (isRunning(pane)) return tabs.show(pane);
  if (!isResumable(pane)) {
    // An agent's tab closes with it, and its last screen often says why.
    const { text } = await session.call("pane/read", { pane: pane.id, scrollback: true });
    return showText(`${pane.name} (exited)`, text);
  }
  offer(context, {
    level: "Information",
    text: `${pane.name} was ${pane.detail ?? "lost"}. Resume reopens its conversation.`,
    stands: () => isResumable(store.panes.get(pane.id)),
    buttons: { Resume: () => resumePane(context, pane) },
  });
}

/** Starts an agent again that has ended or was closed. If its folder has gone, the person chooses one. */
export async function resumePane(context: Context, pane: Pick<Pane, "id" | "name" | "cwd">): Promise<void> {
  const { session, binary, tabs } = context;
  const resume = async (cwd?: string): Promise<Pane> => {
    const terminal = await surroundings(cwd ?? binary.existingFolder(pane.cwd));
    try {
      return await session.call("pane/restart", { pane: pane.id, cwd, ifEnded: true, ...terminal });
    } catch (error) {
      if (!isRefusal(error, Code.NoFolder) || existsSync(pane.cwd)) throw error;
      // Some agents can go on in no other folder, and the server says so once one is tried.
      const cause = cwd ? error.message : `The folder of ${pane.name} is gone: ${pane.cwd}. Where should it resume?`;
      return resume(await replaceFolder(context, pane.cwd, cause));
    }
  };
  tabs.show(await resume());
}

export async function setDraftAside(context: Context, pane: Pane): Promise<void> {
  const { session, store } = context;
  await onComposer(
    context,
    () => pane,
    async () => {
      await session.call("pane/setDraftAside", { pane: pane.id });
      offer(context, {
        level: "Information",
        text: `Your draft in ${pane.name} is set aside. It stays in the Agents view.`,
        stands: () => !!store.panes.get(pane.id)?.savedDraft,
        buttons: { Restore: () => restoreDraft(context, pane), Copy: () => copyDraft(context, pane) },
      });
    },
  );
}

export async function restoreDraft(context: Context, pane: Pane): Promise<void> {
  await showPane(context, await context.session.call("pane/restoreDraft", { pane: pane.id }));
}

export async function copyDraft({ session }: Context, pane: Pick<Pane, "id">): Promise<void> {
  await vscode.env.clipboard.writeText((await session.call("pane/savedDraft", { pane: pane.id })).text);
  vscode.window.setStatusBarMessage("The draft is copied", 4000);
}

/** Clears all finished messages, or one, and offers to undo that. */
export async function clearFinished(context: Context, id?: string): Promise<void> {
  const { session } = context;
  const { cleared, batch } = await (id
    ? session.call("message/clear", { id })
    : session.call("message/clearFinished", {}));
  const text = `Cleared ${plural(cleared, "finished message")}.`;
  if (cleared === 0) return void vscode.window.setStatusBarMessage("No message is finished", 4000);
  // The server knows what is left to bring back.
  const buttons = { Undo: () => session.call("message/unclear", { batch }) };
  offer(context, { level: "Information", text, stands: () => true, buttons });
}
