import type { Message, Pane } from "../protocol.gen";
import type { Store } from "./store";

/** What waits for the person. */
export interface Needs {
  messages: Message[];
  /** Agents that are stopped at a dialog. */
  blocked: Pane[];
  count: number;
}

export function needsOf(store: Store): Needs {
  if (!store.connected) return { messages: [], blocked: [], count: 0 };
  const blocked = [...store.panes.values()].filter((pane) => pane.activity === "blocked");
  // A dialog is one thing to do, however many messages it holds.
  const heldByDialog = ({ hold, to }: Message) => hold === "busy" && blocked.some(({ name }) => name === to);
  const messages = [...store.attention.values()].filter((each) => !heldByDialog(each)).sort((a, b) => a.seq - b.seq);
  return { messages, blocked, count: messages.length + blocked.length };
}

/** The messages that sit in a composer of this window. A person's own draft is not one. */
export function stuckMessages(store: Store): Message[] {
  return needsOf(store).messages.filter((message) => message.actions.includes("submit"));
}

export type Need = { id: string; pane: Pane } | { id: string; message: Message };

/** The need that follows the one visited last, going round. */
export function nextNeed({ blocked, messages }: Needs, last: string | undefined): Need | undefined {
  const all: Need[] = [
    ...blocked.map((pane) => ({ id: pane.id, pane })),
    ...messages.map((message) => ({ id: message.id, message })),
  ];
  return all[(all.findIndex(({ id }) => id === last) + 1) % all.length];
}
