import * as vscode from "vscode";
import type { Context } from "../context";
import { firstTabs, isRunning } from "../model/layout";
import { describeProblem } from "../model/status";
import { describeFailure, type Failure } from "../model/team";
import { joined, plural } from "../model/text";
import { terminalEnvironment } from "../terminals/environment";
import { approve } from "../views/plan";
import { openProblem } from "../views/problems";
import type { TeamFile } from "../views/team-file";
import { greet } from "../views/toasts";
import { confirm } from "./prompts";
import type { Commands } from "./register";

export function teamCommands(context: Context, file: TeamFile): Commands {
  return {
    "wilco.startTeam": () => start(context, file),
    "wilco.stopTeam": () => stop(context),
  };
}

function withProgress<T>(title: string, work: () => Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);
}

async function start(context: Context, file: TeamFile): Promise<void> {
  const { session, binary, extension } = context;
  // The manifest says so too, but a setting can overrule that.
  if (!vscode.workspace.isTrusted) throw new Error("Trust this folder first: its wilco.toml starts agents.");
  await session.connect();
  const env = await terminalEnvironment(binary.workspace);
  file.mark([]);
  const plan = await withProgress("Reading wilco.toml", () => binary.planTeam(env));
  if (plan.error) return fail(file, plan);
  if (!plan.trusted) await approve(extension, plan);

  const outcome = await withProgress("Starting the team", () => binary.startTeam(plan.digest, env));
  await showMembers(context);
  if (outcome.error) return fail(file, outcome);
  vscode.window.setStatusBarMessage(`The team is up: ${plural(outcome.members.length, "member")}`, 8000);
  greet(context);
}

async function showMembers({ session, tabs }: Context): Promise<void> {
  // The events may be behind the command that has just ended.
  const members = (await session.call("pane/list", {})).filter((pane) => pane.member);
  void tabs.showAll(firstTabs(members));
}

async function fail(file: TeamFile, failure: Failure): Promise<never> {
  const [first, ...others] = failure.problems ?? [];
  if (!first) throw new Error(describeFailure(failure));
  file.mark([first, ...others]);
  await openProblem(first);
  throw new Error(joined(" ", describeProblem(first), others.length > 0 && `(${others.length} more under Problems)`));
}

async function stop({ session, store, binary }: Context): Promise<void> {
  await session.connect();
  const names = [...store.panes.values()].filter((pane) => pane.member && isRunning(pane)).map(({ name }) => name);
  const detail = `This ends ${names.join(", ")} at once. Start Team resumes their conversations.`;
  if (names.length > 0) await confirm("Stop the team?", detail, "Stop Team");
  const ended = await withProgress("Stopping the team", () => binary.stopTeam());
  if (ended.length === 0) throw new Error("No member of a team is running.");
}
