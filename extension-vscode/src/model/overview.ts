import { cardOf } from "./cards";
import { isRunning } from "./layout";
import { needsOf } from "./needs";
import { describeStatus } from "./status";
import type { Store } from "./store";
import { excerpt, joined, plural } from "./text";

/** The whole window in a few words, for the status bar. */
export interface Overview {
  icon: string;
  text: string;
  detail: string;
  level: "plain" | "warning" | "error";
  /** Something waits for the person, so a click should go there. */
  needed: boolean;
}

const LISTED = 8;

/** Undefined when there is nothing to say. */
export function overviewOf(store: Store): Overview | undefined {
  const { status, window } = store;
  if (status.kind === "connecting") return undefined;
  if (status.kind !== "connected") {
    const texts = { down: "server down", hung: "server hangs", stopped: "stopped", incompatible: "restart needed" };
    const text = texts[status.kind];
    const level = status.kind === "stopped" ? "plain" : "error";
    return { icon: "debug-disconnect", text: `Wilco: ${text}`, detail: describeStatus(status), level, needed: false };
  }

  const panes = [...store.panes.values()];
  const running = panes.filter(isRunning).length;
  const working = panes.filter((pane) => pane.activity === "working").length;
  const lost = panes.filter((pane) => pane.lost && !pane.stopped).length;
  const needs = needsOf(store);
  const count = needs.length;
  const text = joined(
    " · ",
    count > 0 && `${count} ${count === 1 ? "needs" : "need"} you`,
    count === 0 && running > 0 && (working > 0 ? `${working} of ${running} working` : plural(running, "agent")),
    lost > 0 && `${lost} lost`,
    window.paused && "paused",
  );
  if (!text) return undefined;

  const listed = needs.slice(0, LISTED).map(cardOf);
  const detail = joined(
    "\n",
    ...listed.map(({ agent, title }) => excerpt(`${agent}: ${title}`)),
    count > LISTED && `and ${count - LISTED} more`,
    window.paused && "Delivery is paused.",
    describeStatus(status),
  );
  const level = count > 0 || window.paused ? "warning" : "plain";
  const icon = count > 0 ? "warning" : window.paused ? "debug-pause" : "hubot";
  return { icon, text: `Wilco: ${text}`, detail, level, needed: count > 0 };
}
