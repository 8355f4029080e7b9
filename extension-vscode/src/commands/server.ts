import * as vscode from "vscode";
import type { Context } from "../context";
import { keepsAgents, upgradeFor } from "../model/upgrade";
import { terminalEnvironment } from "../terminals/environment";
import { toastsWanted } from "../views/toasts";
import { offerRestart } from "./offers";
import { confirm } from "./prompts";
import { attempt, type Commands } from "./register";

export function serverCommands({ session, binary, log }: Context): Commands {
  const withProgress = (title: string, work: () => Promise<void>) =>
    vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);
  return {
    "wilco.startServer": () => session.connect(),
    "wilco.restartServer": async () => {
      const detail = "Turns in progress may be cut short. Each agent keeps its conversation, and messages are kept.";
      if (!keepsAgents(session.server)) await confirm("Restart the Wilco server?", detail, "Restart Server");
      await withProgress("Restarting the Wilco server", async () => {
        await binary.restartServer(await terminalEnvironment(binary.workspace));
        await session.connect();
      });
    },
    "wilco.stopServer": async () => {
      const detail = "This ends every agent of the window. You can resume them later; messages and tasks are kept.";
      await confirm("Stop the Wilco server?", detail, "Stop Server");
      await withProgress("Stopping the Wilco server", () => binary.stopServer());
    },
    "wilco.showLog": () => log.show(),
  };
}

/** Replaces a server of an older release where that costs nothing, and otherwise offers to. */
export function keepServerCurrent(context: Context): vscode.Disposable {
  const { store, session, binary, log } = context;
  // Once for each release, so that a replacement which fails is not tried for ever.
  const met = new Set<string>();
  const listener = store.onChange(({ kind }) => {
    const { server } = session;
    if (kind !== "status" || !store.connected || !server || met.has(server.version)) return;
    met.add(server.version);
    void attempt(async () => {
      const ours = await binary.version();
      const upgrade = upgradeFor(server, ours, store.panes.values());
      if (upgrade === "replace") {
        log.info(`Replacing server ${server.version} with ${ours}`);
        await binary.upgradeServer();
        await session.connect();
      } else if (upgrade === "ask" && toastsWanted()) {
        offerRestart(context, `The running Wilco server is ${server.version}, and a restart moves it to ${ours}.`);
      }
    });
  });
  return vscode.Disposable.from(listener);
}
