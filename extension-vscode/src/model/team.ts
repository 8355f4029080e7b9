// What `wilco up --json` prints, and the words for it.
import type { Problem } from "../protocol.gen";
import { joined, spelledOut } from "./text";

export interface Member {
  name: string;
  action: "start" | "leave" | "resume" | "replace";
  agent: string;
  args: string[];
  folder: string;
  worktree?: string;
  prompt?: string;
  /** Its pane's present name. */
  pane?: string;
  /** How that pane differs from the file. */
  note?: string;
  error?: string;
}

export interface Plan {
  file: string;
  digest: string;
  trusted: boolean;
  members: Member[];
}

/** A run that fails has as much of the plan as is known. */
export type Report = (Plan & { error?: undefined }) | Failure;
export type Failure = Partial<Plan> & { error: { message: string }; problems?: Problem[] };

/** What passes between the extension and the page that asks about a plan. */
export type ToPlan = { type: "plan"; plan: Plan };
export type FromPlan = { type: "verdict"; approved: boolean };

const ACTIONS: Record<Member["action"], string> = {
  start: "starts",
  leave: "is running, and is left alone",
  resume: "resumes its conversation",
  replace: "starts anew, in place of its old pane",
};

export function describeAction({ action, note }: Member): string {
  return spelledOut(joined(". ", ACTIONS[action], note));
}

/** All that the file says of a member, with nothing cut or hidden. Quotes show where each argument ends. */
export function fieldsOf({ agent, args, folder, worktree, prompt }: Member): [name: string, text: string][] {
  const fields = {
    Agent: agent,
    Arguments: args.map((arg) => JSON.stringify(arg)).join(" "),
    Folder: folder,
    Worktree: worktree,
    "First prompt": prompt,
  };
  return Object.entries(fields).flatMap(([name, text]) => (text ? [[name, spelledOut(text)]] : []));
}

export function describeFailure({ error, members = [] }: Failure): string {
  const failed = members.flatMap((member) => (member.error ? [`${member.name}: ${member.error}`] : []));
  return joined(" ", ...failed, error.message);
}
