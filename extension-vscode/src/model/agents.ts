// What a row of the Agents view says.
import { basename } from "node:path";
import type { Pane, Peer, Window } from "../protocol.gen";
import { agentDepth, type Depth, paneBadge } from "./badges";
import { isRunning } from "./layout";
import { excerpt, joined, plural } from "./text";

export function describePane(pane: Pane, { deepQueue, workspace }: Pick<Window, "deepQueue" | "workspace">): string {
  const depth = agentDepth(pane.delivery, deepQueue);
  // Some agents pass their API's JSON on, of which a row has room only for the message.
  const error = /"message": ?"([^"]+)"/.exec(pane.error ?? "")?.[1] ?? pane.error;
  const cause = error ?? (pane.lost || pane.stopped ? undefined : pane.detail);
  return joined(
    " · ",
    joined(": ", paneBadge(pane).label, cause && excerpt(cause, 100)),
    !!pane.unread && `${pane.unread} unread`,
    depth && `${depth.text} in its queue${depth.deep ? " (deep)" : ""}`,
    pane.waiting > 0 && `${pane.waiting} held`,
    pane.typing ? "typing" : pane.draft && !pane.stuck && "draft",
    pane.foreground,
    placeOf(pane, workspace),
  );
}

function placeOf({ branch, cwd, folder = cwd }: Pane, workspace: string): string {
  return joined(" ", branch && `on ${excerpt(branch, 60)}`, folder !== workspace && `in ${basename(folder)}`);
}

export function describePeer({ machine, lastSeen, panes }: Peer, locale: string): string {
  if (!lastSeen) return `${machine ? "other machine" : "other window"} · ${plural(panes.length, "agent")}`;
  const when = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" } as const;
  return `away since ${new Date(lastSeen).toLocaleString(locale, when)}`;
}

/** The one or two characters at the end of a row. */
export function markOf(pane: Pane, depth: Depth | undefined, urgent: boolean): string {
  if (depth) return depth.text.length > 2 ? "9+" : depth.text;
  if (urgent) return "!";
  return pane.unseen || pane.unread ? "●" : "";
}

export function explainPane(pane: Pane, { agents }: Pick<Window, "agents">): string {
  const agent = pane.foreground ?? pane.agent;
  return joined(
    "\n",
    `${pane.name} (${agents.find(({ name }) => name === agent)?.title ?? agent})`,
    joined(" ", pane.delivery.summary, pane.delivery.advice),
    pane.detail,
    pane.error && excerpt(pane.error, 600),
    pane.waiting > 0 && `Wilco holds ${plural(pane.waiting, "message")} for it.`,
    !!pane.unread && `${plural(pane.unread, "message")} from it for you, under Needs You.`,
    pane.lastSeen && "Its machine is away. A message waits for it.",
    pane.machine && pane.needsSince && `It needs you on ${pane.machine}.`,
    pane.member && `Member ${pane.member} of the team`,
    pane.branch && `Branch ${pane.branch}`,
    pane.folder ?? pane.cwd,
  );
}

/** The words that the manifest's menus match, to offer only what applies. */
export function paneTraits(pane: Pane): string {
  const ownDraft = pane.draft && !pane.stuck;
  return joined(
    " ",
    "pane",
    isRunning(pane) ? "running" : "ended",
    pane.error && "failed",
    pane.stuck && "stuck",
    ownDraft && "drafting",
    ownDraft && pane.delivery.state === "needs_enter" && "abandoned",
  );
}
