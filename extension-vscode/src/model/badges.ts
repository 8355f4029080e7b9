// How states look. Each has its own words and icon, so colour is never the only sign.
import type { Action, Delivery, DeliveryState, Hold, Message, Outcome, Pane, TaskState } from "../protocol.gen";
import { isUnread } from "./inbox";
import { words } from "./text";

/** Only "working" may look like work in progress. */
export type Tone = "working" | "waiting" | "warning" | "error" | "quiet" | "good";

export interface Badge {
  label: string;
  /** The name of a codicon. */
  icon: string;
  tone: Tone;
}

const badge = (label: string, icon: string, tone: Tone): Badge => ({ label, icon, tone });

/** A newer server may name a state that this release has not heard of. */
function lookUp<K extends string>(table: Record<K, Badge>, name: K): Badge {
  return name in table ? table[name] : badge(words(name), "question", "quiet");
}

const deliveries: Record<DeliveryState, Badge> = {
  received_and_started: badge("started", "sync", "working"),
  queued_behind: badge("queued behind", "layers", "waiting"),
  received_not_started: badge("not started", "inbox", "waiting"),
  needs_enter: badge("needs Enter", "warning", "warning"),
  idle: badge("idle", "circle-large-outline", "quiet"),
  unknown: badge("unknown", "question", "quiet"),
};

const holds: Record<Hold, Badge> = {
  paused: badge("held: paused", "debug-pause", "waiting"),
  loop: badge("held: loop", "arrow-swap", "waiting"),
  behind: badge("held: in line", "list-ordered", "waiting"),
  interrupted: badge("held: interrupted", "stop-circle", "waiting"),
  gone: badge("held: pane gone", "debug-disconnect", "waiting"),
  starting: badge("held: agent starting", "watch", "waiting"),
  "not-ready": badge("held: not ready", "eye-closed", "waiting"),
  busy: badge("held: agent busy", "shield", "waiting"),
  typing: badge("held: typing", "record-keys", "waiting"),
  composer: badge("held: text in composer", "edit", "waiting"),
  rate: badge("held: rate", "watch", "waiting"),
  "mid-turn": badge("held: mid-turn", "watch", "waiting"),
  settling: badge("held: settling", "watch", "waiting"),
  away: badge("held: machine away", "vm-outline", "waiting"),
  "remote-ack": badge("held: other window", "multiple-windows", "waiting"),
  cancelling: badge("withdrawing", "discard", "waiting"),
  unread: badge("unread", "mail", "waiting"),
};

const outcomes: Record<Outcome, Badge> = {
  ended: badge("turn ended", "primitive-square", "quiet"),
  interrupted: badge("turn ended: interrupted", "stop-circle", "quiet"),
  error: badge("turn ended: error", "error", "error"),
};

const taskStates: Record<TaskState, Badge> = {
  pending: badge("pending", "circle-large-outline", "quiet"),
  in_progress: badge("in progress", "play-circle", "waiting"),
  blocked: badge("blocked", "circle-slash", "warning"),
  done: badge("done", "pass", "good"),
  failed: badge("failed", "error", "error"),
  cancelled: badge("cancelled", "close", "quiet"),
};

export const TASK_STATES = Object.keys(taskStates) as TaskState[];

export const ACTION_LABELS: Record<Action, string> = {
  submit: "Submit",
  discard: "Discard",
  withdraw: "Withdraw",
  resend: "Resend",
  pasteAnyway: "Paste Anyway",
  release: "Let It Go On",
  markRead: "Mark as Read",
  setDraftAside: "Set Draft Aside",
  restart: "Resume Agent",
  resume: "Resume Delivery",
  show: "Show Terminal",
  showWindow: "Open That Window",
};

export function messageBadge(message: Message): Badge {
  const look = stateBadge(message);
  return message.attention && look.tone !== "error" && !isUnread(message) ? { ...look, tone: "warning" } : look;
}

function stateBadge({ status, reason, hold, delivery, turn }: Message): Badge {
  if (reason === "cleared") return badge("discarded", "discard", "quiet");
  if (status === "failed") return badge("failed", "error", "error");
  if (status === "withdrawn") return badge("withdrawn", "discard", "quiet");
  if (status === "read") return badge("read", "mail-read", "quiet");
  if (hold) return lookUp(holds, hold);
  if (turn && delivery?.started) return lookUp(outcomes, turn.outcome);
  if (delivery) return lookUp(deliveries, delivery.state);
  return badge(status === "delivering" ? "going in" : status, "arrow-right", "waiting");
}

export function paneBadge(pane: Pane): Badge {
  const { lost, stopped, activity, error, unseen, delivery } = pane;
  if (pane.lastSeen) return badge("away", "vm-outline", "quiet");
  if (stopped) return badge("stopped", "debug-stop", "quiet");
  if (lost) return badge("lost", "debug-disconnect", "error");
  if (activity === "exited")
    return error ? badge("exited", "error", "error") : badge("exited", "circle-slash", "quiet");
  if (activity === "blocked") return badge("blocked", "bell-dot", pane.needsSince ? "warning" : "waiting");
  if (error) return badge(activity === "working" ? "failing" : "failed", "error", "error");
  if (activity === "starting") return badge("starting", "watch", "waiting");
  const look = lookUp(deliveries, delivery.state);
  if (activity !== "working") {
    return unseen && delivery.state === "idle" ? badge("idle · new reply", "circle-large-filled", "good") : look;
  }
  if (delivery.state !== "needs_enter")
    return delivery.started || delivery.queued ? { ...look, label: "working" } : look;
  return { ...(pane.stuck ? look : deliveries.received_and_started), label: `working · ${look.label}` };
}

export function taskBadge(state: TaskState): Badge {
  return lookUp(taskStates, state);
}

export interface Depth {
  /** The count, with a plus where it is only a lower bound. */
  text: string;
  deep: boolean;
}

/** How many prompts wait in the agent's own queue. Undefined for none, or where it is unmeasured. */
export function agentDepth({ queueDepth, queueDepthAtLeast }: Delivery, deepQueue: number): Depth | undefined {
  const count = queueDepth ?? queueDepthAtLeast;
  if (!count) return undefined;
  return { text: queueDepth === undefined ? `${count}+` : `${count}`, deep: count >= deepQueue };
}

/** The queue that a message waits in, be it Wilco's or the agent's. */
export function messageDepth({ ahead, delivery }: Message, deepQueue: number): Depth | undefined {
  if (ahead) return { text: `${ahead} ahead`, deep: ahead >= deepQueue };
  const depth = delivery?.queued ? agentDepth(delivery, deepQueue) : undefined;
  return depth && { ...depth, text: `${depth.text} in queue` };
}
