import type { Message } from "../protocol.gen";
import { fold, partyName } from "./text";

export interface Filter {
  /** Words that must all occur, in any order. */
  search: string;
  /** A sender or target; empty for all. */
  pane: string;
  /** The id of the task that they are about; absent for all. */
  task?: string;
  attention: boolean;
}

export const NO_FILTER: Filter = { search: "", pane: "", attention: false };

/** What the server has found for some words, in all of the history. */
export interface Found {
  words: string;
  messages: Message[];
  /** Where older matches begin. */
  next?: number;
  /** Why the search did not get to its end. */
  failure?: string;
}

export const NOTHING_FOUND: Found = { words: "", messages: [] };

export interface Row {
  message: Message;
  /** The row above is a later message of the same thread. */
  earlier: boolean;
}

const searchable = new WeakMap<Message, string>();

function searchText(message: Message): string {
  let text = searchable.get(message);
  if (text === undefined) {
    const { id, from, to, task, summary, body, turn } = message;
    text = fold([id, partyName(from), partyName(to), task, summary, body, turn?.reply, turn?.error].join("\n"));
    searchable.set(message, text);
  }
  return text;
}

/** The listed messages that have the words, also in a name or a state, and those that the server has found. */
function matches(listed: ReadonlyMap<string, Message>, search: string, found: Message[]): Message[] {
  const terms = fold(search).split(/\s+/).filter(Boolean);
  const fits = (message: Message) => terms.every((term) => searchText(message).includes(term));
  // A listed message is kept up to date, and a found one is not.
  const current = found.map((message) => listed.get(message.id) ?? message);
  return [...new Set([...[...listed.values()].filter(fits), ...current])];
}

/** Lists the messages that pass the filter, newest first, with the rest of a thread under its newest message. */
export function rowsOf(listed: ReadonlyMap<string, Message>, filter: Filter, found: Message[]): Row[] {
  const { search, pane, task, attention } = filter;
  const shown = matches(listed, search, found)
    .filter((message) => !attention || message.attention)
    .filter((message) => !pane || message.from === pane || message.to === pane)
    .filter((message) => !task || message.task === task)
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
