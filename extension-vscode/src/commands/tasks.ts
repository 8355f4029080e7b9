import type { Context } from "../context";
import { paneBadge, TASK_STATES, taskBadge } from "../model/badges";
import type { Store } from "../model/store";
import { describeTask, isOpen } from "../model/tasks";
import { excerpt, joined } from "../model/text";
import type { Task } from "../protocol.gen";
import type { AgentRow } from "../views/agents";
import type { MessagesPanel } from "../views/messages";
import type { TaskRow } from "../views/tasks";
import { ask, type Choice, choose, chooseSeveral, paneFor } from "./prompts";
import type { Commands } from "./register";

export function taskCommands(context: Context, panel: MessagesPanel): Commands {
  const { session } = context;
  return {
    "wilco.newTask": async (row?: AgentRow) => {
      await create(context, row?.kind === "pane" ? row.pane.name : await chooseAssignee(context));
    },
    "wilco.newTaskAfter": async (row?: TaskRow) => {
      const after = row?.task ? [row.task.id] : await chooseEarlier(context, "Which tasks have to be done first?");
      await create(context, await chooseAssignee(context), after);
    },
    "wilco.setTaskAfter": async (row?: TaskRow) => {
      const task = await taskFor(context, row);
      const after = await chooseEarlier(context, `What does “${excerpt(task.title, 60)}” wait for?`, task);
      await session.call("task/update", { id: task.id, after });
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

async function create({ session }: Context, assign: string | undefined, after: string[] = []): Promise<void> {
  const heading = joined(" ", "New Task", assign && `for ${assign}`, after.length > 0 && `after ${after.join(", ")}`);
  await ask({ title: heading, prompt: "What is to be done?" }, (title) =>
    session.call("task/create", { title, assign, after }),
  );
}

/** Asks for the ids of the tasks that a new one, or `later`, is to wait for. */
async function chooseEarlier({ session, store }: Context, title: string, later?: Task): Promise<string[]> {
  await session.connect();
  const isAwaited = ({ id }: Task) => !!later?.after?.includes(id);
  const tasks = newestFirst(store).filter((task) => task.id !== later?.id && (isOpen(task) || isAwaited(task)));
  if (tasks.length === 0) throw new Error("There is no open task to wait for.");
  return (await chooseSeveral(title, tasks.map(choiceOf), isAwaited)).map(({ id }) => id).reverse();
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
  const tasks = newestFirst(store);
  if (tasks.length === 0) throw new Error("There is no task. Create one with “Wilco: New Task”.");
  return choose("Which task?", tasks.map(choiceOf));
}

function newestFirst({ tasks }: Store): Task[] {
  return [...tasks.values()].sort((a, b) => b.seq - a.seq);
}

function choiceOf(task: Task): Choice<Task> {
  const description = `${task.id} · ${describeTask(task)}`;
  return { value: task, label: excerpt(task.title), description, icon: taskBadge(task.state).icon };
}
