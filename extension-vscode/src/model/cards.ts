// What the Needs You view shows, and what passes between it and the extension.
import type { Action, AnswerParams, Message, Pane, Prompt } from "../protocol.gen";
import { ACTION_LABELS, messageBadge, type Tone } from "./badges";
import { actionsOf, isUnread, replyTarget } from "./inbox";
import { isRunning } from "./layout";
import type { Need } from "./needs";
import { excerpt, partyName, visible } from "./text";

/** What a button does that answers no prompt. */
export type CardAction = Action | "dismiss" | "clear" | "reply";

export interface Card {
  id: string;
  since: string;
  agent: string;
  icon: string;
  tone: Tone;
  title: string;
  text: string;
  form: "code" | "diff" | "prose";
  /** Present while it can be answered here. */
  prompt?: Prompt;
  buttons: { action: CardAction; label: string }[];
}

export type ToCards =
  | { type: "cards"; cards: Card[]; connected: boolean }
  | { type: "focus"; id: string }
  | { type: "done"; id: string; note?: string };

export type FromCards =
  | { type: "answer"; id: string; answer: Omit<AnswerParams, "id"> }
  | { type: "act"; id: string; action: CardAction }
  | { type: "open"; id: string };

const LABELS: Record<CardAction, string> = { ...ACTION_LABELS, dismiss: "Dismiss", clear: "Clear", reply: "Reply" };

const buttons = (...actions: CardAction[]) =>
  actions.filter((action) => action in LABELS).map((action) => ({ action, label: LABELS[action] }));

export function cardOf(need: Need): Card {
  const { id, since } = need;
  if ("message" in need) return { id, since, ...(isUnread(need.message) ? inboxCard : messageCard)(need.message) };
  const { pane } = need;
  return { id, since, agent: pane.name, ...(pane.prompt ? promptCard(pane, pane.prompt) : errorCard(pane)) };
}

type Face = Omit<Card, "id" | "since" | "agent">;

function promptCard({ error }: Pane, prompt: Prompt): Face {
  const { kind, title, part, parts, options } = prompt;
  const text = prompt.text || (error ?? "");
  const heading = title.replace(/^./, (first) => first.toUpperCase());
  return {
    icon: kind === "question" ? "question" : "bell-dot",
    tone: "warning",
    title: parts ? `${heading} (${part ?? 1} of ${parts})` : heading,
    text,
    form: kind !== "permission" ? "prose" : /^@@/m.test(text) && /^(---|Index:) /.test(text) ? "diff" : "code",
    prompt: options.length > 0 ? prompt : undefined,
    buttons: options.length > 0 ? [] : [{ action: "show", label: "Answer in Terminal" }],
  };
}

function errorCard(pane: Pane): Face {
  const face = { icon: "error", tone: "error", text: pane.error ?? "" } as const;
  if (isRunning(pane)) {
    const title = pane.activity === "working" ? "Its requests keep failing" : "Its turn failed";
    return { ...face, title, form: "prose", buttons: buttons("show", "dismiss") };
  }
  const lastScreen = { action: "show", label: "Last Screen" } as const;
  const remedies = [...buttons("restart"), lastScreen, ...buttons("dismiss")];
  return { ...face, title: "It has ended", form: "code", buttons: remedies };
}

function messageCard(message: Message): Omit<Card, "id" | "since"> {
  const { icon, tone } = messageBadge(message);
  return {
    agent: partyName(message.to),
    icon,
    tone,
    title: message.summary,
    text: `From ${partyName(message.from)}: ${excerpt(message.body, 140)}`,
    form: "prose",
    buttons: [...buttons(...actionsOf(message)), ...(message.finished ? buttons("clear") : [])],
  };
}

function inboxCard(message: Message): Omit<Card, "id" | "since"> {
  const { icon, tone } = messageBadge(message);
  return {
    agent: message.from,
    icon,
    tone,
    title: message.notice ? `Notice: ${message.notice}` : "Message for you",
    text: message.body,
    form: "prose",
    buttons: replyTarget(message) ? buttons("reply", "markRead") : buttons("markRead"),
  };
}

/** The lines to draw of a card's text. A diff goes without the heading that only repeats its title. */
export function linesOf({ title, text, form }: Card): string[] {
  const lines = visible(text).trimEnd().split("\n");
  const repeats = (line: string) =>
    /^(=+|@@)$/.test(line) || title.endsWith(line.replace(/^(---|\+\+\+|Index:) /, " "));
  return form === "diff" ? lines.slice(lines.findIndex((line) => !repeats(line))) : lines;
}
