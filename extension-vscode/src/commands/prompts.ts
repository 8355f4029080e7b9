// Questions to the person. Each throws a CancellationError if it is dismissed, which ends the command quietly.
import * as vscode from "vscode";
import type { Context } from "../context";
import { describePane } from "../model/agents";
import { paneBadge } from "../model/badges";
import { type Target, targetOf, targetsOf } from "../model/targets";
import { describeError, inert } from "../model/text";
import type { Pane } from "../protocol.gen";
import type { AgentRow } from "../views/agents";
import { Stale } from "./register";

export interface Choice<T> {
  value: T;
  label: string;
  description?: string;
  icon?: string;
  /** The heading that it is listed under. */
  group?: string;
}

function itemOf<T>(choice: Choice<T>) {
  const { label, description = "", icon } = choice;
  const iconPath = icon ? new vscode.ThemeIcon(icon) : undefined;
  return { label: inert(label), description: inert(description), iconPath, choice };
}

export async function choose<T>(title: string, choices: Choice<T>[]): Promise<T> {
  const items = choices.flatMap((choice, index): (vscode.QuickPickItem & { choice?: Choice<T> })[] => {
    const { group } = choice;
    const item = itemOf(choice);
    const starts = group && group !== choices[index - 1]?.group;
    return starts ? [{ label: inert(group), kind: vscode.QuickPickItemKind.Separator }, item] : [item];
  });
  const picked = await vscode.window.showQuickPick(items, { placeHolder: title, matchOnDescription: true });
  if (!picked?.choice) throw new vscode.CancellationError();
  return picked.choice.value;
}

export async function chooseSeveral<T>(
  title: string,
  choices: Choice<T>[],
  ticked: (value: T) => boolean,
): Promise<T[]> {
  const items = choices.map((choice) => ({ ...itemOf(choice), picked: ticked(choice.value) }));
  const options = { placeHolder: title, matchOnDescription: true, canPickMany: true } as const;
  const picked = await vscode.window.showQuickPick(items, options);
  if (!picked) throw new vscode.CancellationError();
  return picked.map(({ choice }) => choice.value);
}

export interface Question {
  title: string;
  prompt: string;
  value?: string;
}

/** Asks for a line and hands it to `use`. If that fails, the box stays open with the text and the reason. */
export function ask<T>({ title, prompt, value = "" }: Question, use: (answer: string) => Promise<T>): Promise<T> {
  const box = vscode.window.createInputBox();
  Object.assign(box, { title, prompt: inert(prompt), value, ignoreFocusOut: true });
  return new Promise<T>((resolve, reject) => {
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidHide(() => reject(new vscode.CancellationError()));
    box.onDidAccept(() => {
      if (box.busy) return;
      box.busy = true;
      use(box.value.trim()).then(resolve, (error: unknown) => {
        box.busy = false;
        box.validationMessage = inert(describeError(error));
      });
    });
    box.show();
  }).finally(() => box.dispose());
}

export async function confirm(question: string, detail: string, verb: string): Promise<void> {
  const choice = await vscode.window.showWarningMessage(question, { modal: true, detail }, verb);
  if (!choice) throw new vscode.CancellationError();
}

export interface PaneQuestion {
  title: string;
  fits?: (pane: Pane) => boolean;
  /** What to say if no pane fits. */
  none?: string;
}

const NO_AGENT = "This window has no agent. Start one with “Wilco: New Agent”.";

/** The pane of the row that was clicked, as it is now; from the palette, one that the person picks. */
export async function paneFor(context: Context, row: AgentRow | undefined, question: PaneQuestion): Promise<Pane> {
  const { store, session } = context;
  if (row?.kind === "pane" || row?.kind === "savedDraft") {
    const pane = store.panes.get(row.pane.id);
    if (!pane) throw new Stale();
    return pane;
  }

  await session.connect();
  const panes = [...store.panes.values()].filter(question.fits ?? (() => true));
  if (panes.length === 0) throw new Error(question.none ?? NO_AGENT);
  return choose(
    question.title,
    panes.map((pane) => ({
      value: pane,
      label: pane.name,
      description: describePane(pane, store.window),
      icon: paneBadge(pane).icon,
    })),
  );
}

/** Where to send: the row that was clicked, the only agent there is, or one that the person picks. */
export async function targetFor({ store, session }: Context, row?: AgentRow): Promise<Target> {
  if (row?.kind === "pane") return targetOf(row.pane);
  if (row?.kind === "peerPane") return targetOf(row.pane, row.peer);

  const { peers } = await session.call("window/get", {});
  const targets = targetsOf(store.panes.values(), peers);
  const [first, second] = targets;
  if (!first) throw new Error(NO_AGENT);
  if (!second) return first;
  return choose(
    "Send to which agent?",
    targets.map((target) => ({ value: target, label: target.address, description: target.state, group: target.group })),
  );
}
