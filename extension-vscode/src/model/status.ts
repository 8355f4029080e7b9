import type { Problem } from "../protocol.gen";
import { joined } from "./text";

/** How the extension stands with its server. Only while it is connected is anything else known to be true. */
export type ServerStatus =
  | { kind: "connecting" }
  | { kind: "connected"; version: string }
  | { kind: "stopped" | "hung" }
  | { kind: "down" | "incompatible"; reason: string };

export function describeStatus(status: ServerStatus): string {
  switch (status.kind) {
    case "connecting":
      return "Connecting to the Wilco server…";
    case "connected":
      return `Connected to Wilco server ${status.version}.`;
    case "stopped":
      return "The Wilco server is stopped.";
    case "hung":
      return "The Wilco server does not answer. Its agents go on, but no message reaches them.";
    case "down":
      return `The Wilco server is down; reconnecting. ${status.reason}`;
    case "incompatible":
      return status.reason;
  }
}

export function describeProblem({ message, file, line }: Problem): string {
  const place = joined(", ", file?.split("/").at(-1), line !== undefined && `line ${line}`);
  return joined(": ", place, message);
}
