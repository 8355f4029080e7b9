// What a row of the Tasks view says.
import type { Task, TaskEntry } from "../protocol.gen";
import { messageBadge, taskBadge } from "./badges";
import { lastingSummary } from "./places";
import { excerpt, joined, partyName } from "./text";

export function isOpen({ state }: Task): boolean {
  return state !== "done" && state !== "failed" && state !== "cancelled";
}

/** The ids of the tasks that keep this one from being handed out. */
export function awaitedBy(task: Task): string[] {
  return isOpen(task) ? (task.waitsFor ?? []) : [];
}

/** The task's own state, then what became of the message that assigned it. Neither follows from the other. */
export function describeTask(task: Task): string {
  const { state, assignee, message, warning } = task;
  const awaited = awaitedBy(task).join(", ");
  return joined(
    " · ",
    taskBadge(state).label,
    awaited && `waits for ${awaited}`,
    joined(": ", assignee ?? "unassigned", message && messageBadge(message).label),
    warning,
  );
}

export function explainTask(task: Task): string {
  return joined(
    "\n",
    task.title,
    task.details && excerpt(task.details, 600),
    `Task ${task.id} from ${partyName(task.creator)}: ${taskBadge(task.state).label}`,
    task.after && `Comes after ${task.after.join(", ")}`,
    task.message && `Message to ${task.message.to}: ${lastingSummary(task.message)}`,
    task.warning && `Warning: ${task.warning}`,
  );
}

/** Names what an update changed, given the entry before it. */
export function describeEntry(entry: TaskEntry, before: TaskEntry | undefined): string {
  const changes = joined(
    ", ",
    before ? entry.state !== before.state && taskBadge(entry.state).label : "created",
    entry.assignee && entry.assignee !== before?.assignee && `assigned to ${entry.assignee}`,
  );
  return joined(": ", changes, entry.note && excerpt(entry.note)) || taskBadge(entry.state).label;
}
