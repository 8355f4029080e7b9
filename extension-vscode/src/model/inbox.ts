// A message to the person is in the same list as the others, but has no agent at its end.
import { type Action, type Message, Person, Wilco } from "../protocol.gen";
import { isPerson } from "./text";

/** Reports one that waits in this window's inbox, and not in that of another machine. */
export function isUnread({ hold, to }: Message): boolean {
  return hold === "unread" && to === Person;
}

/** Those of the server's actions that make sense here. To withdraw and to resend are for a message's sender. */
export function actionsOf({ to, actions }: Message): Action[] {
  return to === Person ? actions.filter((action) => action === "markRead") : actions;
}

/** The agent whose terminal belongs to a message: its target, or else the one that wrote to the person. */
export function agentOf({ from, to }: Message): string | undefined {
  return [to, from].find(isAgent);
}

/** The agent that a reply goes to: the sender, or else the target. */
export function replyTarget({ from, to }: Message): string | undefined {
  if (from === Person || from === Wilco) return isAgent(to) ? to : undefined;
  return isAgent(from) ? from : undefined;
}

function isAgent(party: string): boolean {
  return party !== Wilco && !isPerson(party);
}
