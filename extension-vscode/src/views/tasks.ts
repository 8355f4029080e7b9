import * as vscode from "vscode";
import type { Context } from "../context";
import { messageBadge, taskBadge } from "../model/badges";
import { lastingSummary } from "../model/places";
import { awaitedBy, describeEntry, describeTask, explainTask } from "../model/tasks";
import { excerpt, joined, partyName } from "../model/text";
import type { Message, Task, TaskEntry } from "../protocol.gen";
import { iconOf } from "./look";
import { createTree } from "./tree";

/** A row of the Tasks view: a task, or one of the lines under it. */
export interface TaskRow {
  task: Task;
  line?: vscode.TreeItem;
}

const WARNING = iconOf({ icon: "warning", tone: "warning" });

export function showTasks({ store, tabs }: Context): vscode.Disposable {
  const roots = (): TaskRow[] =>
    store.connected ? [...store.tasks.values()].sort((a, b) => b.seq - a.seq).map((task) => ({ task })) : [];

  const tree = createTree<TaskRow>(
    "wilco.tasks",
    tabs.handover,
    (row) => (row ? linesUnder(row.task, store.tasks).map((line) => ({ task: row.task, line })) : roots()),
    ({ task, line }) => line ?? taskItem(task),
  );
  const listener = store.onChange(({ kind }) => {
    if (kind !== "tasks" && kind !== "reset" && kind !== "status") return;
    tree.refresh();
    const warned = store.connected ? [...store.tasks.values()].filter((task) => task.warning).length : 0;
    tree.view.description = warned > 0 ? `${warned} to check` : "";
  });
  return vscode.Disposable.from(tree, listener);
}

function taskItem(task: Task): vscode.TreeItem {
  const label = excerpt(task.title, 60);
  const description = describeTask(task);
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return {
    // A narrow view cuts the description off, so a task opens by itself when it gains a warning. That takes a new id.
    id: joined(" ", task.id, task.warning),
    collapsibleState: task.warning ? Expanded : Collapsed,
    label,
    description,
    iconPath: iconOf(awaitedBy(task).length > 0 ? { icon: "watch", tone: "quiet" } : taskBadge(task.state)),
    tooltip: explainTask(task),
    contextValue: task.message ? "task assigned" : "task",
    accessibilityInformation: { label: `${label}, ${description}` },
  };
}

function linesUnder(task: Task, all: ReadonlyMap<string, Task>): vscode.TreeItem[] {
  const { warning, message, history } = task;
  const awaited = awaitedBy(task).flatMap((id) => all.get(id) ?? []);
  return [
    ...(warning ? [{ label: warning, tooltip: warning, iconPath: WARNING }] : []),
    ...awaited.map(awaitedLine),
    ...(message ? [messageLine(message)] : []),
    ...history.map((entry, index) => entryLine(entry, history[index - 1])).reverse(),
  ];
}

function awaitedLine(task: Task): vscode.TreeItem {
  return {
    label: `waits for ${task.id}: ${excerpt(task.title, 60)}`,
    description: describeTask(task),
    iconPath: iconOf(taskBadge(task.state)),
    tooltip: explainTask(task),
  };
}

function messageLine(message: Message): vscode.TreeItem {
  const badge = messageBadge(message);
  const description = lastingSummary(message);
  const tooltip = joined(" ", description, message.advice);
  return { label: `${message.to}: ${badge.label}`, description, iconPath: iconOf(badge), tooltip };
}

function entryLine(entry: TaskEntry, before: TaskEntry | undefined): vscode.TreeItem {
  const at = new Date(entry.at).toLocaleString(vscode.env.language, { dateStyle: "short", timeStyle: "short" });
  return {
    label: describeEntry(entry, before),
    description: `${partyName(entry.by)} · ${at}`,
    iconPath: new vscode.ThemeIcon(entry.note ? "comment" : "history"),
    tooltip: joined("\n", `${partyName(entry.by)}, ${at}`, entry.note),
  };
}
