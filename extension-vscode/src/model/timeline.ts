import type { Message } from "../protocol.gen";
import { words } from "./text";

export interface Moment {
  at: string;
  /** A state that the message entered, or the source of a piece of evidence. */
  name: string;
  detail?: string;
  evidence: boolean;
}

/** A message's states and the evidence for them, as one story. Evidence goes before the state that it led to. */
export function timelineOf({ timeline, delivery }: Message): Moment[] {
  return [
    ...(delivery?.evidence ?? []).map(({ at, source, detail }) => ({ at, name: source, detail, evidence: true })),
    ...timeline.map(({ at, state, detail }) => ({ at, name: words(state), detail, evidence: false })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
