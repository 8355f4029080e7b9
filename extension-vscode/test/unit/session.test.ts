import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { createMessageConnection, type MessageConnection, ResponseError } from "vscode-jsonrpc/node";
import { isRefusal, type Method, type Params, Refusal, type Result } from "../../src/client/connection";
import { Session } from "../../src/client/session";
import { Store } from "../../src/model/store";
import { Code, type Event, Version } from "../../src/protocol.gen";
import { message, pane, snapshot, task, unread, until, WINDOW } from "./fixtures";

type Handlers = { [M in Method]?: (params: Params<M>) => Result<M> | Promise<Result<M>> };

/** Speaks the protocol on a real socket, and answers as each test tells it to. */
class ScriptedServer {
  readonly dir = mkdtempSync(join(tmpdir(), "wilco-"));
  readonly socket = join(this.dir, "s.sock");
  starts = 0;
  refuseStart: Error | undefined;
  private listener: Server | undefined;
  private readonly clients = new Map<Socket, MessageConnection>();

  constructor(readonly handlers: Handlers) {
    handlers["state/subscribe"] ??= () => snapshot();
    handlers.initialize ??= () => ({
      protocolVersion: Version,
      version: "0.9.0",
      pid: 1,
      socket: this.socket,
      workspace: "/shop",
      capabilities: Object.keys(handlers),
    });
  }

  async start(): Promise<string> {
    this.starts++;
    if (this.refuseStart) throw this.refuseStart;
    if (!this.listener) await this.listen();
    return this.socket;
  }

  async listen(): Promise<void> {
    this.listener = createServer((client) => {
      const rpc = createMessageConnection(client, client);
      rpc.onRequest((method, params) => this.handlers[method as Method]?.(params as never));
      rpc.listen();
      this.clients.set(client, rpc);
    }).listen(this.socket);
    await once(this.listener, "listening");
  }

  async emit(event: Event): Promise<void> {
    for (const rpc of this.clients.values()) await rpc.sendNotification("state/event", event);
  }

  /** Hangs up and leaves the socket's file, as a killed server does. */
  crash(): void {
    for (const client of this.clients.keys()) client.destroy();
    this.clients.clear();
  }

  stop(): void {
    this.listener?.close();
    this.listener = undefined;
    this.crash();
  }
}

function setUp(t: TestContext, handlers: Handlers = {}, pulseMs?: number) {
  const server = new ScriptedServer(handlers);
  const store = new Store();
  const options = { version: "1.0.0", startServer: () => server.start(), log: () => 0, retryMs: 1, pulseMs };
  const session = new Session(store, options);
  t.after(() => {
    session.dispose();
    server.stop();
    rmSync(server.dir, { recursive: true });
  });
  const status = (kind: string) => until(store, () => store.status.kind === kind);
  return { server, store, session, status };
}

test("callers at once share one start", async (t) => {
  const { server, session, store } = setUp(t, { "window/get": () => WINDOW });
  await Promise.all([session.connect(), session.call("window/get", {}), session.connect()]);
  assert.equal(server.starts, 1);
  assert.deepEqual(store.status, { kind: "connected", version: "0.9.0" });
});

test("events that overtake the snapshot apply after it, and those that it includes do not", async (t) => {
  const { server, session, store } = setUp(t, {
    "state/subscribe": async () => {
      await server.emit({ seq: 5, pane: pane("closed") });
      await server.emit({ seq: 6, pane: pane("late") });
      return snapshot({ seq: 5, panes: [pane("early")] });
    },
  });
  await session.connect();
  assert.deepEqual([...store.panes.keys()], ["p-early", "p-late"]);
});

test("a gap in the events brings a new snapshot", async (t) => {
  const { server, session, store } = setUp(t);
  await session.connect();
  server.handlers["state/subscribe"] = () => snapshot({ seq: 2, panes: [pane("missed"), pane("seen")] });
  await server.emit({ seq: 2, pane: pane("seen") });
  await until(store, () => store.panes.size > 0);
  assert.deepEqual([...store.panes.keys()], ["p-missed", "p-seen"]);
  await server.emit({ seq: 3, paneRemoved: "p-seen" });
  await until(store, () => store.panes.size === 1);
});

test("one page of history is fetched, and another when asked; every task is", async (t) => {
  const page = (before: number) => ({
    messages: Array.from({ length: 1000 }, (_, index) => message(before - 1 - index)),
    next: before > 1001 ? before - 1000 : undefined,
  });
  const { session, store } = setUp(t, {
    "state/subscribe": () => snapshot({ messages: page(3001), tasks: { tasks: [task(2)], next: 2 } }),
    "message/list": ({ before = 0 }) => page(before),
    "message/attention": () => ({ messages: [] }),
    "task/list": () => ({ tasks: [task(1)] }),
    "window/get": () => WINDOW,
  });
  await session.connect();
  await until(store, () => store.messages.size >= 2000 && store.tasks.size === 2);
  await session.call("window/get", {});
  assert.equal(store.messages.size, 2000);
  await session.loadOlderMessages();
  assert.deepEqual([store.messages.size, store.older], [3000, undefined]);
});

test("every message that needs the person is fetched, however old", async (t) => {
  const { session, store } = setUp(t, {
    "state/subscribe": () => snapshot({ messages: { messages: [message(9000)], next: 9000 } }),
    "message/list": () => ({ messages: [message(8999)], next: 8999 }),
    "message/attention": ({ before }) =>
      before === 2
        ? { messages: [message(1, { status: "failed", attention: true })] }
        : { messages: [unread(2)], next: 2 },
  });
  await session.connect();
  await until(store, () => store.attention.has("m1"));
  assert.deepEqual([[...store.attention.keys()].sort(), store.older], [["m1", "m2"], 8999]);
});

test("a refusal keeps its code and its words", async (t) => {
  const { session } = setUp(t, {
    "message/submit": () => Promise.reject(new ResponseError(Code.Edited, "Look first.")),
  });
  await assert.rejects(session.call("message/submit", { id: "m1" }), { code: Code.Edited, message: "Look first." });
});

test("a crash fails the call in flight, is not repeated, and heals by itself", async (t) => {
  let sends = 0;
  const { server, session, status } = setUp(t, {
    "message/send": () => {
      sends++;
      server.crash();
      return new Promise(() => 0);
    },
  });
  await session.connect();
  const down = status("down");
  await assert.rejects(session.call("message/send", { to: "a", body: "b" }), /went away before it answered/);
  await down;
  await status("connected");
  assert.deepEqual([server.starts, sends], [2, 1]);
});

test("a server that hangs is said to, refuses calls at once, and is believed again when it answers", async (t) => {
  const signals = new EventEmitter();
  const thawed = once(signals, "thaw").then(() => ({}));
  const { server, session, status } = setUp(t, { ping: () => thawed, "window/get": () => WINDOW }, 20);
  await session.connect();
  await status("hung");
  await assert.rejects(session.call("window/get", {}), { code: Code.NoAnswer });
  signals.emit("thaw");
  await status("connected");
  assert.equal(server.starts, 1);
});

test("so is one that hangs before the first call", async (t) => {
  const { server, session, store } = setUp(t);
  server.refuseStart = new Refusal(Code.NoAnswer, "the server is suspended");
  await assert.rejects(session.connect());
  assert.equal(store.status.kind, "hung");
});

test("a stopped server stays stopped until somebody starts it", async (t) => {
  const { server, session, status } = setUp(t);
  await session.connect();
  server.stop();
  await status("stopped");
  assert.equal(server.starts, 1);
  await server.listen();
  await status("connected");
});

test("a server that cannot start is reported with the reason, and tried again", async (t) => {
  const { server, session, store, status } = setUp(t);
  server.refuseStart = new Error("The disk is full.");
  await assert.rejects(session.connect());
  assert.deepEqual(store.status, { kind: "down", reason: "The disk is full." });
  server.refuseStart = undefined;
  await status("connected");
});

test("a server of another protocol is reported as such", async (t) => {
  const { server, session, store } = setUp(t);
  server.refuseStart = new Refusal(Code.VersionMismatch, "this is 1.0.0, and the server is 0.1.0");
  await assert.rejects(session.connect());
  assert.deepEqual(store.status, { kind: "incompatible", reason: server.refuseStart.message });
});

test("an older server keeps working, and a method that it lacks names both versions", async (t) => {
  const { session } = setUp(t, { "window/get": () => WINDOW });
  assert.deepEqual(await session.call("window/get", {}), WINDOW);
  await assert.rejects(
    session.call("window/pause", {}),
    (error) => isRefusal(error, Code.VersionMismatch) && /0\.9\.0.*1\.0\.0/.test(error.message),
  );
});
