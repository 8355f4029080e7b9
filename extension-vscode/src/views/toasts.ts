// Every toast that the person did not just cause. None repeats, not even after a reload.
import * as vscode from "vscode";
import { perform } from "../commands/actions";
import { attempt, offerRestart } from "../commands/register";
import type { Context } from "../context";
import { stuckMessages } from "../model/needs";
import { Told } from "../model/told";
import { excerpt, inert } from "../model/text";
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
  return store.onChange(() => {
    const { status } = store;
    if (status.kind === "incompatible" && mismatches.first(status.reason) && toastsWanted()) {
      void offerRestart(status.reason);
    }
    const fresh = stuckMessages(store).filter((message) => told.first(message.id));
    if (fresh.length === 0) return;
    void extension.workspaceState.update(TOLD, told.keys());
    if (toastsWanted()) for (const message of fresh) void attempt(() => offerSubmit(context, message));
  });
}

async function offerSubmit(context: Context, message: Message): Promise<void> {
  const text = `A message to ${message.to} needs Enter: “${excerpt(message.body, 80)}”`;
  const choice = await vscode.window.showWarningMessage(inert(text), "Submit", "Show Terminal", "Turn Off");
  // The toast may have outlived its cause, or the pane its name.
  const current = context.store.messages.get(message.id) ?? message;
  if (choice === "Submit") await perform(context, current, "submit");
  if (choice === "Show Terminal") await perform(context, current, "show");
  if (choice === "Turn Off") await settings().update("notifications", false, vscode.ConfigurationTarget.Global);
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
