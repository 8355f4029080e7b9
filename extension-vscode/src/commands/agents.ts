import * as vscode from "vscode";
import type { Context } from "../context";
import { manifestOf } from "../manifest";
import { isRunning } from "../model/layout";
import { describeError, inert } from "../model/text";
import type { Pane } from "../protocol.gen";
import { surroundings } from "../terminals/environment";
import type { AgentRow } from "../views/agents";
import { greet } from "../views/toasts";
import { resumePane, showPane } from "./actions";
import { chooseFolder } from "./folders";
import { ask, choose, confirm, paneFor } from "./prompts";
import type { Commands } from "./register";

export function agentCommands(context: Context): Commands {
  const { session, binary, tabs } = context;
  return {
    "wilco.newAgent": async () => {
      tabs.show(await spawn(context, await chooseAgent(context), binary.workspace));
    },
    "wilco.newAgentInWorktree": async () => {
      const agent = await chooseAgent(context);
      tabs.show(await spawn(context, agent, await chooseFolder(binary.workspace)));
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
      await session.call("pane/close", { pane: pane.id });
    },
  };
}

/** Offers each agent where VS Code offers shells. The manifest's profile `wilco.NAME` starts the agent NAME. */
export function terminalProfiles(context: Context): vscode.Disposable {
  const provide = async (agent: string) => {
    try {
      return context.tabs.profile(await spawn(context, agent, context.binary.workspace));
    } catch (error) {
      // VS Code shows this in a toast of its own.
      throw new Error(inert(describeError(error)), { cause: error });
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

async function chooseAgent({ session, store }: Context): Promise<string> {
  await session.connect();
  const choices = store.window.agents.map(({ name, title }) => ({ value: name, label: title, description: name }));
  return choose("Start which agent?", choices);
}

async function spawn(context: Context, agent: string, cwd: string): Promise<Pane> {
  const pane = await vscode.window.withProgress({ location: { viewId: "wilco.agents" } }, async () =>
    context.session.call("pane/spawn", { agent, cwd, ...(await surroundings(cwd)) }),
  );
  greet(context);
  return pane;
}
