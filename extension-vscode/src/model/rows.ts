import type { Message } from "../protocol.gen";
import { fold } from "./text";

export interface Filter {
  /** Words that must all occur, in any order. */
  search: string;
  /** A sender or target; empty for all. */
  pane: string;
  attention: boolean;
}

export const NO_FILTER: Filter = { search: "", pane: "", attention: false };

export interface Row {
  message: Message;
  /** The row above is a later message of the same thread. */
  earlier: boolean;
}

const searchable = new WeakMap<Message, string>();

function searchText(message: Message): string {
  let text = searchable.get(message);
  if (text === undefined) {
    text = fold([message.id, message.from, message.to, message.task, message.summary, message.body].join("\n"));
    searchable.set(message, text);
  }
  return text;
}

/** Lists the messages that pass the filter, newest first, with the rest of a thread under its newest message. */
export function rowsOf(messages: Iterable<Message>, { search, pane, attention }: Filter): Row[] {
  const terms = fold(search).split(/\s+/).filter(Boolean);
  const shown = [...messages]
    .filter((message) => !attention || message.attention)
    .filter((message) => !pane || message.from === pane || message.to === pane)
    .filter((message) => terms.every((term) => searchText(message).includes(term)))
    .sort((a, b) => b.seq - a.seq);

  const threads = new Map<string, Row[]>();
  for (const message of shown) {
    const id = message.thread ?? message.id;
    const thread = threads.get(id);
    if (thread) thread.push({ message, earlier: true });
    else threads.set(id, [{ message, earlier: false }]);
  }
  return [...threads.values()].flat();
}
