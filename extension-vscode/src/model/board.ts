import type { Message } from "../protocol.gen";
import { isUnread } from "./inbox";
import type { Surroundings, ToPanel } from "./panel";

/** What the panel knows. It is never changed in place, so a row whose message is the same need not be drawn again. */
export interface Board {
  surroundings: Surroundings;
  messages: ReadonlyMap<string, Message>;
  /** A sentence for screen readers about the last message that came to need the person. */
  news: string;
}

export const EMPTY_BOARD: Board = {
  surroundings: {
    status: { kind: "connecting" },
    paused: false,
    deepQueue: 0,
    problems: [],
    targets: [],
    hasOlder: false,
  },
  messages: new Map(),
  news: "",
};

export function updated(board: Board, update: Extract<ToPanel, { type: "update" }>): Board {
  const { surroundings, reset, changed, cleared } = update;
  if (!reset && changed.length === 0 && cleared.length === 0) return { ...board, surroundings };

  const messages = new Map(reset ? [] : board.messages);
  for (const message of changed) messages.set(message.id, message);
  for (const id of cleared) messages.delete(id);
  const raised = changed.findLast(({ id, attention }) => attention && !reset && !board.messages.get(id)?.attention);
  return { surroundings, messages, news: raised ? announcement(raised) : board.news };
}

function announcement(message: Message): string {
  return isUnread(message) ? `Message for you from ${message.from}` : `Message to ${message.to}: ${message.summary}`;
}
