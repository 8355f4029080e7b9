// Closing an agent, and seeing to what it leaves behind.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import { isRunning } from "../model/layout";
import { describeError, inert } from "../model/text";
import type { CloseResult, Pane } from "../protocol.gen";
import { copyDraft } from "./actions";
import { offer } from "./offers";
import { confirm } from "./prompts";

export async function close(context: Context, pane: Pane): Promise<void> {
  const { session, store } = context;
  let result = await session.call("pane/close", { pane: pane.id, ifIdle: true });
  if (!result.closed) {
    const detail =
      "It may be in the middle of something, which closing ends at once. Recently Closed keeps its conversation.";
    const now = store.panes.get(pane.id);
    if (now && isRunning(now)) await confirm(`Close ${pane.name}?`, detail, "Close Agent");
    result = await session.call("pane/close", { pane: pane.id });
  }
  if (result.savedDraft) offerDraft(context, pane);
  offerToRemoveWorktree(context, result);
}

/** Closes an idle agent whose tab the person has killed. */
export function closeWithTabs(context: Context): vscode.Disposable {
  const { session, tabs, log } = context;
  return tabs.onKilled(async ({ id, name }) => {
    try {
      const result = await session.call("pane/close", { pane: id, ifIdle: true });
      const where = result.closed ? "is under Recently Closed" : "goes on";
      vscode.window.setStatusBarMessage(inert(`${name} ${where} in the Agents view`), 8000);
      offerToRemoveWorktree(context, result);
    } catch (error) {
      log.warn(`Cannot close ${name}: ${describeError(error)}`);
    }
  });
}

function offerDraft(context: Context, pane: Pane): void {
  offer(context, {
    level: "Information",
    text: `Your draft in ${pane.name} is saved. It comes back with the agent, or the next of that name.`,
    // The server refuses once the draft has gone.
    stands: () => true,
    buttons: { Copy: () => copyDraft(context, pane) },
  });
}

function offerToRemoveWorktree(context: Context, { pane, worktree }: CloseResult): void {
  if (!worktree) return;
  const folder = basename(worktree.path);
  const remove = async () => {
    await context.session.call("worktree/remove", { worktree: worktree.path });
    vscode.window.setStatusBarMessage(inert(`${folder} is removed`), 4000);
  };
  offer(context, {
    level: "Information",
    text: `${pane} left no uncommitted work in ${folder}. Remove that worktree, with its ignored files? The branch ${worktree.branch} stays.`,
    // The server refuses once there is work or an agent in it.
    stands: () => true,
    buttons: { "Remove Worktree": remove },
  });
}
