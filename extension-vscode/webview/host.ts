// The page's only tie to the outside.
import type { FromCards, ToCards } from "../src/model/cards";
import type { FromPanel, ToPanel } from "../src/model/panel";
import type { Filter } from "../src/model/rows";
import type { FromPlan, ToPlan } from "../src/model/team";

type Request = FromPanel | FromCards | FromPlan | "ready";
type News = ToPanel | ToCards | ToPlan;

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
  postMessage(message: Request): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
};

const api = acquireVsCodeApi();

export const post = (message: Request): void => api.postMessage(message);
export const saved = (): Saved => api.getState() ?? {};
export const save = (part: Saved): void => api.setState({ ...saved(), ...part });

/** Returns the function that stops listening. */
export function listen(handle: (message: News) => void): () => void {
  const listener = (event: MessageEvent<News>) => handle(event.data);
  addEventListener("message", listener);
  return () => removeEventListener("message", listener);
}
