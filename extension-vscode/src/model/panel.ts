// What passes between the extension and the Messages panel.
import type { Action, Message, Problem } from "../protocol.gen";
import type { FileLink } from "./markdown";
import type { Filter, Found } from "./rows";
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
  | { type: "reveal"; filter: Filter }
  | { type: "found"; found: Found }
  | { type: "sent"; accepted: boolean; note: string }
  | { type: "acted"; id: string };

/** The only commands that the page may run, each with when it still applies. */
export const PANEL_COMMANDS = {
  resume: ({ paused }: Surroundings) => paused,
  startServer: () => true,
  restartServer: ({ status }: Surroundings) => status.kind !== "connected",
  showLog: () => true,
};
export type PanelCommand = keyof typeof PANEL_COMMANDS;

export type FromPanel =
  | { type: "send"; message: Outgoing }
  | { type: "act"; id: string; action: Action }
  | { type: "copy"; id: string; part: "body" | "reply" }
  | { type: "read" | "openReply"; id: string }
  | { type: "openFile"; id: string; link: FileLink }
  | { type: "openProblem"; index: number }
  | { type: "search"; words: string }
  | { type: "loadOlder" | "findOlder" }
  | { type: "command"; command: PanelCommand };
