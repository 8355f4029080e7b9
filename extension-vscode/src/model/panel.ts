// What passes between the extension and the Messages panel.
import type { Action, Message, Problem } from "../protocol.gen";
import type { Filter } from "./rows";
import type { ServerStatus } from "./status";
import type { Target } from "./targets";

/** All that the panel shows besides the messages. */
export interface Surroundings {
  status: ServerStatus;
  paused: boolean;
  deepQueue: number;
  problems: Problem[];
  targets: Target[];
  hasOlder: boolean;
}

export interface Outgoing {
  to: string;
  body: string;
  replyTo?: string;
}

export type ToPanel =
  | { type: "update"; surroundings: Surroundings; reset: boolean; changed: Message[]; cleared: string[] }
  | { type: "reveal"; filter: Filter; id?: string }
  | { type: "sent"; accepted: boolean; note: string }
  | { type: "acted"; id: string };

/** The only commands that the page may run. */
export const PANEL_COMMANDS = ["resume", "startServer", "restartServer", "showLog"] as const;
export type PanelCommand = (typeof PANEL_COMMANDS)[number];

export type FromPanel =
  | { type: "ready" }
  | { type: "send"; message: Outgoing }
  | { type: "act"; id: string; action: Action }
  | { type: "copy"; id: string }
  | { type: "openProblem"; index: number }
  | { type: "loadOlder" }
  | { type: "command"; command: PanelCommand };
