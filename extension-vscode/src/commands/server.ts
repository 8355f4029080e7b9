import * as vscode from "vscode";
import type { Context } from "../context";
import { terminalEnvironment } from "../terminals/environment";
import { confirm } from "./prompts";
import type { Commands } from "./register";

export function serverCommands({ session, binary, log }: Context): Commands {
  const withProgress = (title: string, work: () => Promise<void>) =>
    vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);
  return {
    "wilco.startServer": () => session.connect(),
    "wilco.restartServer": async () => {
      const detail = "Turns in progress are cut short. Each agent then reopens its conversation; messages are kept.";
      await confirm("Restart the Wilco server?", detail, "Restart Server");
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
