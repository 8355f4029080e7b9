import * as vscode from "vscode";
import type { Context } from "../context";
import { taskBadge } from "../model/badges";
import { describeEntry, describeTask, explainTask } from "../model/tasks";
import { excerpt, joined } from "../model/text";
import type { Task, TaskEntry } from "../protocol.gen";
import { iconOf } from "./look";

/** A row of the Tasks view: a task, or one update in its history. */
export interface TaskRow {
  task: Task;
  update?: { entry: TaskEntry; index: number };
}

export function showTasks({ store }: Context): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const roots = (): TaskRow[] =>
    store.connected ? [...store.tasks.values()].sort((a, b) => b.seq - a.seq).map((task) => ({ task })) : [];
  const history = ({ task }: TaskRow): TaskRow[] =>
    task.history.map((entry, index) => ({ task, update: { entry, index } }));

  const view = vscode.window.createTreeView<TaskRow>("wilco.tasks", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (row) => (row ? history(row) : roots()),
      getTreeItem: ({ task, update }) => (update ? entryItem(task, update.entry, update.index) : taskItem(task)),
    },
  });
  const listener = store.onChange(({ kind }) => {
    if (kind === "tasks" || kind === "reset" || kind === "status") changed.fire(undefined);
  });
  return vscode.Disposable.from(view, listener, changed);
}

function taskItem(task: Task): vscode.TreeItem {
  const badge = taskBadge(task.state);
  const label = excerpt(task.title);
  const description = describeTask(task);
  return {
    id: task.id,
    label,
    description,
    iconPath: iconOf(task.warning ? { ...badge, icon: "warning", tone: "warning" } : badge),
    tooltip: explainTask(task),
    contextValue: task.message ? "task assigned" : "task",
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    accessibilityInformation: { label: `${label}, ${description}` },
  };
}

function entryItem(task: Task, entry: TaskEntry, index: number): vscode.TreeItem {
  const at = new Date(entry.at).toLocaleString(vscode.env.language, { dateStyle: "short", timeStyle: "short" });
  return {
    id: `${task.id} ${index}`,
    label: describeEntry(entry, task.history[index - 1]),
    description: `${entry.by} · ${at}`,
    iconPath: new vscode.ThemeIcon(entry.note ? "comment" : "history"),
    tooltip: joined("\n", `${entry.by}, ${at}`, entry.note),
  };
}
