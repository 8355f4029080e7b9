// Every toast that the person did not just cause. None repeats, not even after a reload.
import * as vscode from "vscode";
import { perform } from "../commands/actions";
import { offer, offerRestart } from "../commands/offers";
import { attempt, onNeedsRestart } from "../commands/register";
import type { Context } from "../context";
import { stuckMessages } from "../model/needs";
import { Told } from "../model/told";
import { excerpt } from "../model/text";
import type { Message } from "../protocol.gen";

const TOLD = "toasts";
const GREETED = "greeted";

const settings = () => vscode.workspace.getConfiguration("wilco");

export function toastsWanted(): boolean {
  return settings().get("notifications", true);
}

export function showToasts(context: Context): vscode.Disposable {
  const { store, extension } = context;
  const told = new Told(extension.workspaceState.get<string[]>(TOLD));
  const mismatches = new Told();
  const listener = store.onChange(() => {
    const { status } = store;
    if (status.kind === "incompatible" && mismatches.first(status.reason) && toastsWanted()) {
      offerRestart(context, status.reason);
    }
    const fresh = stuckMessages(store).filter((message) => told.first(message.id));
    if (fresh.length === 0) return;
    void extension.workspaceState.update(TOLD, told.keys());
    if (toastsWanted()) for (const message of fresh) offerSubmit(context, message);
  });
  return vscode.Disposable.from(
    listener,
    onNeedsRestart((reason) => offerRestart(context, reason)),
  );
}

function offerSubmit(context: Context, { id, to, body }: Message): void {
  const now = () => context.store.messages.get(id);
  offer(context, {
    level: "Warning",
    text: `A message to ${to} needs Enter: “${excerpt(body, 80)}”`,
    stands: () => !!now()?.actions.includes("submit"),
    buttons: {
      Submit: () => perform(context, now(), "submit"),
      "Show Terminal": () => perform(context, now(), "show"),
    },
    always: { "Turn Off": () => settings().update("notifications", false, vscode.ConfigurationTarget.Global) },
  });
}

/** Says, once for each person, that closing the window does not end an agent. */
export function greet({ extension }: Context): void {
  if (extension.globalState.get(GREETED) || !toastsWanted()) return;
  void extension.globalState.update(GREETED, true);
  const text =
    "Agents keep running when this window closes. Close one in the Agents view, or all with “Wilco: Stop Server”.";
  void attempt(async () => {
    if (!(await vscode.window.showInformationMessage(text, "Get Started"))) return;
    await vscode.commands.executeCommand("workbench.action.openWalkthrough", `${extension.extension.id}#start`);
  });
}
