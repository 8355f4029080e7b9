import * as vscode from "vscode";
import type { Context } from "../context";
import { needsOf, nextNeed } from "../model/needs";
import type { AgentRow } from "../views/agents";
import type { MessagesPanel } from "../views/messages";
import type { NeedsView } from "../views/needs";
import { clearFinished, showPane } from "./actions";
import { paneFor } from "./prompts";
import type { Commands } from "./register";

export function messageCommands(context: Context, panel: MessagesPanel, cards: NeedsView): Commands {
  const { session, store } = context;
  let visited: string | undefined;
  return {
    "wilco.pause": () => session.call("window/pause", {}),
    "wilco.resume": () => session.call("window/resume", {}),
    "wilco.clearFinished": () => clearFinished(context),
    "wilco.showMessages": async (row?: AgentRow) => {
      await panel.reveal({ pane: (await paneFor(context, row, { title: "Show whose messages?" })).name });
    },
    "wilco.goToNext": async () => {
      await session.connect();
      const need = nextNeed(needsOf(store), visited);
      visited = need?.id;
      if (!need) vscode.window.setStatusBarMessage("Nothing waits for you", 4000);
      else if ("pane" in need && need.pane.prompt?.options.length === 0) await showPane(context, need.pane);
      else await cards.reveal(need.id);
    },
  };
}
