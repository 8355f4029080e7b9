import type { Message, Pane } from "../protocol.gen";
import type { Store } from "./store";

/** One thing that waits for the person. Its id is another as soon as there is something else to decide. */
export type Need = { id: string; since: string } & ({ pane: Pane } | { message: Message });

/** All that waits for the person, oldest first. */
export function needsOf(store: Store): Need[] {
  if (!store.connected) return [];
  const panes = [...store.panes.values()];
  // A dialog is one thing to do, however many messages it holds.
  const heldByDialog = ({ hold, to }: Message) =>
    hold === "busy" && panes.some(({ name, prompt }) => prompt && name === to);
  return [
    ...panes.flatMap(paneNeed),
    ...[...store.attention.values()].filter((message) => !heldByDialog(message)).map(messageNeed),
  ].sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
}

function paneNeed(pane: Pane): Need[] {
  const since = pane.needsSince;
  return since ? [{ id: `${pane.prompt?.id ?? pane.id} ${since}`, since, pane }] : [];
}

function messageNeed(message: Message): Need {
  const since = message.timeline.at(-1)?.at ?? message.createdAt;
  return { id: `${message.id} ${message.actions.join()}`, since, message };
}

/** The messages that sit in a composer of this window. A person's own draft is not one. */
export function stuckMessages(store: Store): Message[] {
  return store.connected ? [...store.attention.values()].filter(({ actions }) => actions.includes("submit")) : [];
}

/** The need that follows the one visited last, going round. */
export function nextNeed(needs: Need[], last: string | undefined): Need | undefined {
  return needs[(needs.findIndex(({ id }) => id === last) + 1) % needs.length];
}
