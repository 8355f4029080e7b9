import { Emitter } from "vscode-jsonrpc";
import type { Event, Message, MessagePage, Pane, Snapshot, Task, Window } from "../protocol.gen";
import { deepenedBy, hasPlace, movedBy } from "./places";
import type { ServerStatus } from "./status";
import { peerAddress } from "./targets";

/** What has just changed. A reset may have changed everything but the status. */
export type Change =
  | { kind: "status" | "reset" | "window" | "panes" | "tasks" }
  | { kind: "messages"; changed: Message[]; cleared: string[] };

/** The extension's copy of the server's state. It holds what it is told and decides nothing. */
export class Store {
  status: ServerStatus = { kind: "connecting" };
  window: Window = { workspace: "", paused: false, deepQueue: 0, agents: [], problems: [], peers: [] };
  readonly panes = new Map<string, Pane>();
  readonly messages = new Map<string, Message>();
  /** The messages that will not get on without a person. */
  readonly attention = new Map<string, Message>();
  readonly tasks = new Map<string, Task>();
  /** Where the messages that are not fetched yet begin. */
  older: number | undefined;

  /** The messages that are in a queue. */
  private readonly waiting = new Map<string, Message>();
  /** A page that was on its way while these were cleared must not bring them back. */
  private readonly cleared = new Set<string>();
  private readonly changes = new Emitter<Change>();
  readonly onChange = this.changes.event;

  get connected(): boolean {
    return this.status.kind === "connected";
  }

  paneNamed(name: string): Pane | undefined {
    return [...this.panes.values()].find((pane) => pane.name.toLowerCase() === name.toLowerCase());
  }

  setStatus(status: ServerStatus): void {
    this.status = status;
    this.changes.fire({ kind: "status" });
  }

  reset(snapshot: Snapshot): void {
    for (const each of [this.panes, this.messages, this.attention, this.waiting, this.tasks, this.cleared])
      each.clear();
    this.window = snapshot.window;
    this.older = snapshot.messages.next;
    for (const pane of snapshot.panes) this.panes.set(pane.id, pane);
    for (const task of snapshot.tasks.tasks) this.tasks.set(task.id, task);
    for (const message of snapshot.messages.messages) this.keep(message);
    this.changes.fire({ kind: "reset" });
  }

  apply({ window, pane, paneRemoved, message, messagesCleared, task }: Event): void {
    if (window) {
      this.window = window;
      this.changes.fire({ kind: "window" });
      for (const peer of window.peers) {
        this.keepAll(peer.panes.flatMap((each) => deepenedBy(peerAddress(peer, each), each, this.waiting.values())));
      }
    } else if (pane) {
      this.panes.set(pane.id, pane);
      this.changes.fire({ kind: "panes" });
      this.keepAll(deepenedBy(pane.name, pane, this.waiting.values()));
    } else if (paneRemoved) {
      this.panes.delete(paneRemoved);
      this.changes.fire({ kind: "panes" });
    } else if (message) {
      this.cleared.delete(message.id);
      const before = this.messages.get(message.id) ?? message;
      if (message.rev >= before.rev) this.keepAll([message, ...movedBy(before, message, this.waiting.values())]);
    } else if (messagesCleared) {
      for (const id of messagesCleared) {
        this.cleared.add(id);
        this.messages.delete(id);
        this.attention.delete(id);
      }
      this.changes.fire({ kind: "messages", changed: [], cleared: messagesCleared });
    } else if (task) {
      this.tasks.set(task.id, task);
      this.changes.fire({ kind: "tasks" });
    }
  }

  addPage(page: MessagePage): void {
    this.older = page.next;
    this.addMessages(page.messages);
  }

  addMessages(messages: Message[]): void {
    const changed = messages.filter((message) => !this.cleared.has(message.id) && this.keep(message));
    this.changes.fire({ kind: "messages", changed, cleared: [] });
  }

  /** Adds older tasks. One that is here already came by an event, which is at least as new. */
  addTasks(tasks: Task[]): void {
    for (const task of tasks) if (!this.tasks.has(task.id)) this.tasks.set(task.id, task);
    this.changes.fire({ kind: "tasks" });
  }

  private keepAll(changed: Message[]): void {
    for (const message of changed) this.keep(message);
    if (changed.length > 0) this.changes.fire({ kind: "messages", changed, cleared: [] });
  }

  private keep(message: Message): boolean {
    if (message.rev < (this.messages.get(message.id)?.rev ?? 0)) return false;
    this.messages.set(message.id, message);
    if (message.attention) this.attention.set(message.id, message);
    else this.attention.delete(message.id);
    if (hasPlace(message)) this.waiting.set(message.id, message);
    else this.waiting.delete(message.id);
    return true;
  }
}
