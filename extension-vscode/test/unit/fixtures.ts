import { Store } from "../../src/model/store";
import type { Delivery, DeliveryState, Message, Pane, Prompt, Snapshot, Task, Window } from "../../src/protocol.gen";

export const AT = "2026-01-02T03:04:05Z";

export function delivery(state: DeliveryState, rest: Partial<Delivery> = {}): Delivery {
  const derived = { started: state === "received_and_started", queued: state === "queued_behind" };
  return { state, ...derived, summary: "", advice: "", evidence: [], ...rest };
}

export function message(seq: number, rest: Partial<Message> = {}): Message {
  return {
    id: `m${seq}`,
    seq,
    rev: 1,
    from: "user",
    to: "builder",
    body: `body ${seq}`,
    createdAt: AT,
    status: "queued",
    summary: "",
    advice: "",
    actions: [],
    attention: false,
    finished: false,
    timeline: [],
    ...rest,
  };
}

export function stuck(seq: number): Message {
  const summary = "In the composer.";
  return message(seq, {
    status: "sent",
    delivery: delivery("needs_enter"),
    summary,
    attention: true,
    actions: ["submit"],
  });
}

export function unread(seq: number, rest: Partial<Message> = {}): Message {
  const waits = { hold: "unread", attention: true } as const;
  return message(seq, { from: "builder", to: "user", ...waits, actions: ["markRead", "withdraw"], ...rest });
}

export function pane(name: string, rest: Partial<Pane> = {}): Pane {
  return {
    id: `p-${name}`,
    name,
    agent: "demo",
    cwd: "/shop",
    pid: 100,
    createdAt: AT,
    activity: "idle",
    draft: false,
    typing: false,
    delivery: delivery("idle"),
    waiting: 0,
    ...rest,
  };
}

export function task(seq: number, rest: Partial<Task> = {}): Task {
  return {
    id: `t${seq}`,
    seq,
    title: "Review",
    state: "pending",
    creator: "user",
    createdAt: AT,
    history: [],
    ...rest,
  };
}

export const WINDOW: Window = { workspace: "/shop", paused: false, deepQueue: 10, agents: [], problems: [], peers: [] };

export function snapshot(rest: Partial<Snapshot> = {}): Snapshot {
  return { seq: 0, window: WINDOW, panes: [], messages: { messages: [] }, tasks: { tasks: [] }, ...rest };
}

export function connectedStore(panes: Pane[] = [], messages: Message[] = []): Store {
  const store = new Store();
  store.reset(snapshot({ panes, messages: { messages } }));
  store.setStatus({ kind: "connected", version: "1.0.0" });
  return store;
}

/** Settles once the store is in the given state. */
export function until(store: Store, holds: () => boolean): Promise<void> {
  return new Promise((resolve) => {
    const look = () => {
      if (!holds()) return;
      listener.dispose();
      resolve();
    };
    const listener = store.onChange(look);
    look();
  });
}

/** An agent that has asked to run a command, some seconds after {@link AT}. */
export function asker(name: string, seconds = 0, rest: Partial<Prompt> = {}): Pane {
  const options = [{ id: "allow", label: "Allow" }];
  const prompt: Prompt = {
    id: `q-${name}`,
    kind: "permission",
    title: "Run",
    text: "ls",
    options,
    freeText: false,
    ...rest,
  };
  return pane(name, {
    activity: "blocked",
    prompt,
    needsSince: new Date(Date.parse(AT) + seconds * 1000).toISOString(),
  });
}
