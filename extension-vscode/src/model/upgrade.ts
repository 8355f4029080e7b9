import { compare, validate } from "compare-versions";
import type { InitializeResult, Pane } from "../protocol.gen";
import { isRunning } from "./layout";

/** Whether a server's agents have holders, so that replacing it cuts no turn. */
export function keepsAgents(server: InitializeResult | undefined): boolean {
  return server?.capabilities.includes("handOver") ?? false;
}

/** What to do about a server, given the version of the program that would replace it. */
export function upgradeFor(server: InitializeResult, ours: string, panes: Iterable<Pane>): "none" | "replace" | "ask" {
  if (!validate(server.version) || !validate(ours) || !compare(server.version, ours, "<")) return "none";
  return keepsAgents(server) || ![...panes].some(isRunning) ? "replace" : "ask";
}
