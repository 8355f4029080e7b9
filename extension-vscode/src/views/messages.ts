import * as vscode from "vscode";
import { Search } from "../client/search";
import { perform, send } from "../commands/actions";
import { attempt, Stale } from "../commands/register";
import { openFile } from "../commands/replies";
import type { Context } from "../context";
import { type FromPanel, type Outgoing, PANEL_COMMANDS, type Surroundings, type ToPanel } from "../model/panel";
import { type Filter, NO_FILTER } from "../model/rows";
import type { Change } from "../model/store";
import { targetsOf } from "../model/targets";
import { describeError } from "../model/text";
import type { Message } from "../protocol.gen";
import { Page } from "./page";
import { openProblem } from "./problems";
import { showText } from "./texts";

const VIEW = "wilco.messages";

/** The extension's side of the Messages panel: it passes changes to the page, and clicks to the server. */
export class MessagesPanel extends Page<ToPanel, FromPanel> {
  /** The messages that the page has not heard the last of. */
  private untold: Set<string> | "all" = "all";
  private readonly search = new Search(
    (params) => this.context.session.call("message/search", params),
    (found) => this.post({ type: "found", found }),
  );

  constructor(context: Context) {
    super(context, VIEW);
  }

  /** Opens the panel on the messages that pass a filter. */
  reveal(filter: Partial<Filter>): Promise<void> {
    return this.focus({ type: "reveal", filter: { ...NO_FILTER, ...filter } });
  }

  protected override inSight(visible: boolean): void {
    this.context.session.watchPeers(VIEW, visible);
  }

  protected override note(change: Change): void {
    if (change.kind === "reset") this.untold = "all";
    if (change.kind === "messages" && this.untold !== "all") {
      for (const id of [...change.changed.map((message) => message.id), ...change.cleared]) this.untold.add(id);
    }
  }

  protected news(all: boolean): ToPanel {
    const { messages } = this.context.store;
    const untold = all ? "all" : this.untold;
    const ids = [...(untold === "all" ? messages.keys() : untold)];
    this.untold = new Set();
    return {
      type: "update",
      surroundings: this.surroundings(),
      reset: untold === "all",
      changed: ids.flatMap((id) => messages.get(id) ?? []),
      cleared: ids.filter((id) => !messages.has(id)),
    };
  }

  protected async handle(request: FromPanel): Promise<void> {
    const { store, session } = this.context;
    switch (request.type) {
      case "send":
        return this.post(await this.receipt(request.message));
      case "act":
        await attempt(() => perform(this.context, this.message(request), request.action));
        return this.post({ type: "acted", id: request.id });
      case "read":
        return this.noteRead(this.message(request));
      case "copy": {
        const { body, turn } = this.message(request);
        await vscode.env.clipboard.writeText(request.part === "body" ? body : (turn?.reply ?? ""));
        return void vscode.window.setStatusBarMessage("Copied", 4000);
      }
      case "openReply":
        return showText(`Reply to ${request.id}.md`, this.message(request).turn?.reply ?? "");
      case "openFile":
        return openFile(this.context, this.message(request).to, request.link);
      case "openProblem": {
        const problem = store.window.problems[request.index];
        if (!problem) throw new Stale();
        return openProblem(problem);
      }
      case "loadOlder":
        return session.loadOlderMessages();
      case "search":
        return this.search.lookFor(request.words);
      case "findOlder":
        return this.search.more();
      case "command":
        if (!PANEL_COMMANDS[request.command](this.surroundings())) throw new Stale();
        await vscode.commands.executeCommand(`wilco.${request.command}`);
    }
  }

  private message({ id }: { id: string }): Message {
    const message = this.context.store.messages.get(id) ?? this.search.found.messages.find((each) => each.id === id);
    if (!message) throw new Stale();
    return message;
  }

  /** Whoever has read an agent's latest reply has seen its turn. */
  private async noteRead({ to, seq }: Message): Promise<void> {
    const { store, session } = this.context;
    const pane = store.paneNamed(to);
    if (!pane?.unseen || [...store.messages.values()].some((each) => each.to === to && each.seq > seq && each.turn))
      return;
    await session.call("pane/seen", { pane: pane.id });
  }

  private async receipt(message: Outgoing): Promise<ToPanel> {
    try {
      const repeated = (await send(this.context, message)).some(({ duplicate }) => duplicate);
      return { type: "sent", accepted: true, note: repeated ? "The same message is already on its way." : "" };
    } catch (error) {
      return { type: "sent", accepted: false, note: describeError(error) };
    }
  }

  private surroundings(): Surroundings {
    const { status, window, panes, older } = this.context.store;
    const { paused, deepQueue, problems, peers } = window;
    return { status, paused, deepQueue, problems, targets: targetsOf(panes.values(), peers), hasOlder: !!older };
  }
}
