import * as vscode from "vscode";
import type { Context } from "../context";
import { manifestOf } from "../manifest";
import { describePane } from "../model/agents";
import { isRunning } from "../model/layout";
import { describeError, inert } from "../model/text";
import type { ClosedPane, Pane, SpawnParams } from "../protocol.gen";
import { surroundings } from "../terminals/environment";
import type { AgentRow } from "../views/agents";
import { greet } from "../views/toasts";
import { resumePane, showPane } from "./actions";
import { close } from "./closing";
import { chooseSite, type Site } from "./folders";
import { ask, choose, paneFor } from "./prompts";
import { type Commands, once } from "./register";

/** The profile that runs whatever command it is given. */
const GENERIC = "generic";
/** The terminal profile that asks which agent to start. A manifest cannot list the person's own. */
const OTHER = "other";

type Launch = Pick<SpawnParams, "agent" | "args">;

export function agentCommands(context: Context): Commands {
  const { session, binary, tabs } = context;
  return {
    "wilco.newAgent": async () => {
      tabs.show(await spawn(context, await chooseAgent(context), { cwd: binary.workspace }));
    },
    "wilco.newAgentInWorktree": async () => {
      const launch = await chooseAgent(context);
      tabs.show(await chooseSite(binary.workspace, (site) => spawn(context, launch, site)));
    },
    "wilco.showAgent": async (row?: AgentRow) => {
      await showPane(context, await paneFor(context, row, { title: "Show which agent?" }));
    },
    "wilco.renameAgent": async (row?: AgentRow) => {
      const pane = await paneFor(context, row, { title: "Rename which agent?" });
      const question = { title: `Rename ${pane.name}`, prompt: "Its messages and tasks follow it", value: pane.name };
      await ask(question, (name) => session.call("pane/rename", { pane: pane.id, name }));
    },
    "wilco.resumeAgent": once(async (row?: AgentRow) => {
      await resumePane(context, row && "pane" in row ? row.pane : await chooseEnded(context));
    }),
    "wilco.closeAgent": once(async (row?: AgentRow) => {
      await close(context, await paneFor(context, row, { title: "Close which agent?" }));
    }),
    "wilco.dismissError": once(async (row?: AgentRow) => {
      const question = { title: "Dismiss whose error?", fits: (pane: Pane) => !!pane.error, none: "No agent has one." };
      const pane = row?.kind === "pane" ? row.pane : await paneFor(context, undefined, question);
      await session.call("pane/dismiss", { pane: pane.id, error: pane.error ?? "" });
    }),
  };
}

async function chooseEnded({ session, store }: Context): Promise<Pane | ClosedPane> {
  await session.connect();
  const ended = [...store.panes.values()].filter((pane) => !isRunning(pane));
  const choices = [
    ...ended.map((pane) => ({ value: pane, label: pane.name, description: describePane(pane, store.window) })),
    ...(store.window.closed ?? []).map((pane) => ({ value: pane, label: pane.name, group: "Recently Closed" })),
  ];
  if (choices.length === 0) throw new Error("No agent has ended or been closed.");
  return choose<Pane | ClosedPane>("Resume which agent?", choices);
}

/** Offers each agent where VS Code offers shells. The manifest's profile `wilco.NAME` starts the agent NAME. */
export function terminalProfiles(context: Context): vscode.Disposable {
  const provide = async (agent: string) => {
    try {
      const launch = agent === OTHER ? await chooseAgent(context) : { agent };
      return context.tabs.profile(await spawn(context, launch, { cwd: context.binary.workspace }));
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

async function spawn(context: Context, launch: Launch, site: Site): Promise<Pane> {
  const pane = await vscode.window.withProgress({ location: { viewId: "wilco.agents" } }, async () =>
    context.session.call("pane/spawn", { ...launch, ...site, ...(await surroundings(site.cwd)) }),
  );
  greet(context);
  return pane;
}
