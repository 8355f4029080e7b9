import { existsSync, watch } from "node:fs";
import { basename, dirname } from "node:path";
import type { Store } from "../model/store";
import { describeStatus } from "../model/status";
import { describeError } from "../model/text";
import { Code, type InitializeResult, Version } from "../protocol.gen";
import { Connection, isRefusal, type Method, type Params, Refusal, type Result } from "./connection";
import { Feed } from "./feed";
import { watchPulse } from "./pulse";

export interface SessionOptions {
  /** This extension's release. */
  version: string;
  /** Starts the server unless it is running, and returns the path of its socket. */
  startServer(): Promise<string>;
  log(line: string): void;
  /** The pause before the first new attempt. It doubles with each one that fails. */
  retryMs?: number;
  /** How long the server has to answer a ping, and the pause before the next. */
  pulseMs?: number;
}

interface Link {
  connection: Connection;
  feed: Feed;
  server: InitializeResult;
}

const LONGEST_RETRY_MS = 30_000;

/**
 * The extension's tie to its workspace's server. A server that crashed is started again; one that
 * was stopped is waited for; one that hangs or is of another version is never replaced from here.
 */
export class Session {
  private link: Link | undefined;
  private attempt: Promise<Link> | undefined;
  private socket: string | undefined;
  private failures = 0;
  private stopWaiting: (() => void) | undefined;
  private disposed = false;
  /** The views in sight that show other windows' agents. */
  private readonly watchers = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly options: SessionOptions,
  ) {}

  /** The server, as it described itself, while there is a connection to it. */
  get server(): InitializeResult | undefined {
    return this.link?.server;
  }

  /** Connects now, starting the server if need be. */
  async connect(): Promise<void> {
    await this.linked();
  }

  /** Connects in the background. A failure shows in the store's status. */
  start(): void {
    this.linked().catch(() => undefined);
  }

  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    const { connection, server } = await this.linked();
    if (this.store.status.kind === "hung") throw new Refusal(Code.NoAnswer, describeStatus(this.store.status));
    if (!server.capabilities.includes(method)) {
      const versions = `The running Wilco server is ${server.version} and this extension is ${this.options.version}`;
      throw new Refusal(Code.VersionMismatch, `${versions}. Restart the server to use ${method}.`);
    }
    return connection.call(method, params);
  }

  /** Keeps other windows' agents up to date only while a view shows them, so that their work costs this window nothing. */
  watchPeers(view: string, visible: boolean): void {
    if (visible) this.watchers.add(view);
    else this.watchers.delete(view);
    if (this.link) this.tellOfWatchers();
  }

  async loadOlderMessages(): Promise<void> {
    await this.link?.feed.loadOlder();
  }

  dispose(): void {
    this.disposed = true;
    this.stopWaiting?.();
    this.link?.connection.close();
  }

  private tellOfWatchers(): void {
    // It fails only with the connection, or on a server that always watches.
    this.call("window/watch", { peers: this.watchers.size > 0 }).catch(() => undefined);
  }

  private async linked(): Promise<Link> {
    if (this.link) return this.link;
    return (this.attempt ??= this.open().finally(() => (this.attempt = undefined)));
  }

  private async open(): Promise<Link> {
    this.stopWaiting?.();
    try {
      this.socket = await this.options.startServer();
      const link = await this.handshake(this.socket);
      this.link = link;
      this.failures = 0;
      if (this.watchers.size > 0) this.tellOfWatchers();
      const connected = { kind: "connected", version: link.server.version } as const;
      const endPulse = watchPulse(
        () => link.connection.call("ping", {}),
        this.options.pulseMs ?? 2500,
        (hangs) => this.store.setStatus(hangs ? { kind: "hung" } : connected),
      );
      void link.connection.closed.then(() => {
        endPulse();
        this.onClosed();
      });
      if (this.disposed) link.connection.close();
      this.options.log(`Connected to server ${link.server.version}, process ${link.server.pid}, at ${this.socket}`);
      this.store.setStatus(connected);
      return link;
    } catch (error) {
      const reason = describeError(error);
      this.options.log(`Cannot connect: ${reason}`);
      const kind = isRefusal(error, Code.VersionMismatch) ? "incompatible" : "down";
      this.store.setStatus(isRefusal(error, Code.NoAnswer) ? { kind: "hung" } : { kind, reason });
      this.after(() => this.start());
      throw error;
    }
  }

  private async handshake(socket: string): Promise<Link> {
    const connection = await Connection.open(socket, (event) => feed.receive(event));
    const feed: Feed = new Feed(connection.call.bind(connection), this.store, (error) => {
      this.options.log(`Lost track of the server's state: ${describeError(error)}`);
      connection.close();
    });
    try {
      const client = `vscode ${this.options.version}`;
      const server = await connection.call("initialize", { protocolVersion: Version, client });
      await feed.subscribe();
      return { connection, feed, server };
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  private onClosed(): void {
    this.link = undefined;
    if (this.disposed) return;
    this.options.log("The connection to the server ended");
    this.store.setStatus({ kind: "down", reason: "The connection to the server ended." });
    // A server that is stopped removes its socket. One that crashes or is replaced leaves it.
    this.after(() => (this.socket && !existsSync(this.socket) ? this.awaitSocket(this.socket) : this.start()));
  }

  private awaitSocket(socket: string): void {
    this.store.setStatus({ kind: "stopped" });
    const look = (name: string | null) => {
      if (name === basename(socket) && existsSync(socket)) this.start();
    };
    try {
      const watcher = watch(dirname(socket), (_event, name) => look(name));
      watcher.on("error", () => watcher.close());
      this.stopWaiting = () => watcher.close();
      look(basename(socket));
    } catch (error) {
      this.options.log(`Cannot watch for the server's return: ${describeError(error)}`);
    }
  }

  private after(retry: () => void): void {
    if (this.disposed) return;
    const pause = Math.min((this.options.retryMs ?? 1000) * 2 ** this.failures++, LONGEST_RETRY_MS);
    const timer = setTimeout(retry, pause);
    this.stopWaiting = () => clearTimeout(timer);
  }
}
