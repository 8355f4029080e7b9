import type { Context } from "../context";
import { paneBadge, TASK_STATES, taskBadge } from "../model/badges";
import { describeTask } from "../model/tasks";
import { excerpt } from "../model/text";
import type { Task } from "../protocol.gen";
import type { AgentRow } from "../views/agents";
import type { MessagesPanel } from "../views/messages";
import type { TaskRow } from "../views/tasks";
import { ask, choose, paneFor } from "./prompts";
import type { Commands } from "./register";

export function taskCommands(context: Context, panel: MessagesPanel): Commands {
  const { session } = context;
  return {
    "wilco.newTask": async (row?: AgentRow) => {
      const assign = row?.kind === "pane" ? row.pane.name : await chooseAssignee(context);
      const question = { title: assign ? `New Task for ${assign}` : "New Task", prompt: "What is to be done?" };
      await ask(question, (title) => session.call("task/create", { title, assign }));
    },
    "wilco.setTaskState": async (row?: TaskRow) => {
      const { id, title } = await taskFor(context, row);
      const choices = TASK_STATES.map((value) => ({ value, ...taskBadge(value) }));
      await session.call("task/update", { id, state: await choose(`State of “${excerpt(title, 60)}”`, choices) });
    },
    "wilco.assignTask": async (row?: TaskRow) => {
      const { id, title } = await taskFor(context, row);
      const pane = await paneFor(context, undefined, { title: `Assign “${excerpt(title, 60)}” to which agent?` });
      await session.call("task/update", { id, assign: pane.name });
    },
    "wilco.addTaskNote": async (row?: TaskRow) => {
      const { id, title } = await taskFor(context, row);
      const question = { title: excerpt(title, 60), prompt: "A note for the task's history" };
      await ask(question, (note) => session.call("task/update", { id, note }));
    },
    "wilco.showTaskMessages": async (row?: TaskRow) => {
      await panel.reveal({ task: (await taskFor(context, row)).id });
    },
  };
}

async function chooseAssignee({ session, store }: Context): Promise<string | undefined> {
  await session.connect();
  if (store.panes.size === 0) return undefined;
  const panes = [...store.panes.values()];
  return choose<string | undefined>("Assign the task to which agent?", [
    ...panes.map((pane) => ({ value: pane.name, label: pane.name, description: paneBadge(pane).label })),
    { value: undefined, label: "Nobody yet" },
  ]);
}

async function taskFor({ session, store }: Context, row: TaskRow | undefined): Promise<Task> {
  if (row?.task) return row.task;
  await session.connect();
  const tasks = [...store.tasks.values()].sort((a, b) => b.seq - a.seq);
  if (tasks.length === 0) throw new Error("There is no task. Create one with “Wilco: New Task”.");
  return choose(
    "Which task?",
    tasks.map((task) => ({
      value: task,
      label: excerpt(task.title),
      description: describeTask(task),
      icon: taskBadge(task.state).icon,
    })),
  );
}
