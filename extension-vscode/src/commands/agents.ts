import * as vscode from "vscode";
import type { Context } from "../context";
import { manifestOf } from "../manifest";
import { isRunning } from "../model/layout";
import { describeError, inert } from "../model/text";
import type { Pane, SpawnParams } from "../protocol.gen";
import { surroundings } from "../terminals/environment";
import type { AgentRow } from "../views/agents";
import { greet } from "../views/toasts";
import { copyDraft, resumePane, showPane } from "./actions";
import { chooseFolder } from "./folders";
import { ask, choose, confirm, paneFor } from "./prompts";
import type { Commands } from "./register";

/** The profile that runs whatever command it is given. */
const GENERIC = "generic";
/** The terminal profile that asks which agent to start. A manifest cannot list the person's own. */
const OTHER = "other";

type Launch = Pick<SpawnParams, "agent" | "args">;

export function agentCommands(context: Context): Commands {
  const { session, binary, tabs } = context;
  return {
    "wilco.newAgent": async () => {
      tabs.show(await spawn(context, await chooseAgent(context), binary.workspace));
    },
    "wilco.newAgentInWorktree": async () => {
      const launch = await chooseAgent(context);
      tabs.show(await spawn(context, launch, await chooseFolder(binary.workspace)));
    },
    "wilco.showAgent": async (row?: AgentRow) => {
      await showPane(context, await paneFor(context, row, { title: "Show which agent?" }));
    },
    "wilco.renameAgent": async (row?: AgentRow) => {
      const pane = await paneFor(context, row, { title: "Rename which agent?" });
      const question = { title: `Rename ${pane.name}`, prompt: "Its messages and tasks follow it", value: pane.name };
      await ask(question, (name) => session.call("pane/rename", { pane: pane.id, name }));
    },
    "wilco.resumeAgent": async (row?: AgentRow) => {
      const fits = (pane: Pane) => !isRunning(pane);
      const question = { title: "Resume which agent?", fits, none: "No agent is lost or has exited." };
      await resumePane(context, await paneFor(context, row, question));
    },
    "wilco.closeAgent": async (row?: AgentRow) => {
      const pane = await paneFor(context, row, { title: "Close which agent?" });
      if ((await session.call("pane/close", { pane: pane.id, ifIdle: true })).closed) return;
      const detail = isRunning(pane)
        ? "It may be in the middle of something, which closing ends at once."
        : "Wilco can no longer resume it after that.";
      await confirm(`Close ${pane.name}?`, detail, "Close Agent");
      if (!(await session.call("pane/close", { pane: pane.id })).savedDraft) return;
      const text = `Your draft in ${pane.name} is saved. The next agent of that name gets it.`;
      if (await vscode.window.showInformationMessage(inert(text), "Copy")) await copyDraft(context, pane);
    },
  };
}

/** Offers each agent where VS Code offers shells. The manifest's profile `wilco.NAME` starts the agent NAME. */
export function terminalProfiles(context: Context): vscode.Disposable {
  const provide = async (agent: string) => {
    try {
      const launch = agent === OTHER ? await chooseAgent(context) : { agent };
      return context.tabs.profile(await spawn(context, launch, context.binary.workspace));
    } catch (error) {
      // VS Code raises a toast of its own whenever it gets no terminal.
      const reason = error instanceof vscode.CancellationError ? "No agent was started." : describeError(error);
      throw new Error(inert(reason), { cause: error });
    }
  };
  return vscode.Disposable.from(
    ...manifestOf(context.extension).contributes.terminal.profiles.map(({ id }) =>
      vscode.window.registerTerminalProfileProvider(id, {
        provideTerminalProfile: () => provide(id.slice("wilco.".length)),
      }),
    ),
  );
}

async function chooseAgent({ session, store }: Context): Promise<Launch> {
  await session.connect();
  const agent = await choose("Start which agent?", [
    ...store.window.agents
      .filter(({ name }) => name !== GENERIC)
      .map(({ name, title }) => ({ value: name, label: title, description: name })),
    { value: GENERIC, label: "Another Program…", description: GENERIC },
  ]);
  if (agent !== GENERIC) return { agent };

  const prompt = "Its command line. Wilco cannot read its screen, so you let each message in yourself";
  return ask({ title: "Start Another Program", prompt }, (command) =>
    command
      ? Promise.resolve({ agent, args: ["/bin/sh", "-c", command] })
      : Promise.reject(new Error("Type the command that starts it.")),
  );
}

async function spawn(context: Context, launch: Launch, cwd: string): Promise<Pane> {
  const pane = await vscode.window.withProgress({ location: { viewId: "wilco.agents" } }, async () =>
    context.session.call("pane/spawn", { ...launch, cwd, ...(await surroundings(cwd)) }),
  );
  greet(context);
  return pane;
}
