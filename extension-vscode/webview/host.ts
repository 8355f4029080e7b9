// The page's only tie to the outside.
import type { FromCards, ToCards } from "../src/model/cards";
import type { FromPanel, ToPanel } from "../src/model/panel";
import type { Filter } from "../src/model/rows";

/** A message that is being written. */
export interface Draft {
  to: string;
  /** The id of the target that had that address. */
  target?: string;
  body: string;
  replyTo?: string;
}

/** What outlives a reload of the window. */
interface Saved {
  filter?: Filter;
  draft?: Draft;
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel | FromCards | "ready"): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
};

const api = acquireVsCodeApi();

export const post = (message: FromPanel | FromCards | "ready"): void => api.postMessage(message);
export const saved = (): Saved => api.getState() ?? {};
export const save = (part: Saved): void => api.setState({ ...saved(), ...part });

/** Returns the function that stops listening. */
export function listen(handle: (message: ToPanel | ToCards) => void): () => void {
  const listener = (event: MessageEvent<ToPanel | ToCards>) => handle(event.data);
  addEventListener("message", listener);
  return () => removeEventListener("message", listener);
}
