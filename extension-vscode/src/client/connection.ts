import { once } from "node:events";
import { createConnection } from "node:net";
import {
  createMessageConnection,
  type MessageConnection,
  ResponseError,
  SocketMessageReader,
  SocketMessageWriter,
} from "vscode-jsonrpc/node";
import type { Event, Requests } from "../protocol.gen";

export type Method = keyof Requests;
export type Params<M extends Method> = Requests[M]["params"];
export type Result<M extends Method> = Requests[M]["result"];

/** The server said no. The message is one line that says what to do. */
export class Refusal extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export function isRefusal(error: unknown, code: number): error is Refusal {
  return error instanceof Refusal && error.code === code;
}

/** One typed JSON-RPC connection to a server. */
export class Connection {
  private isClosed = false;

  private constructor(
    private readonly rpc: MessageConnection,
    /** Settles when either side has hung up. */
    readonly closed: Promise<void>,
    readonly close: () => void,
  ) {
    void closed.then(() => {
      this.isClosed = true;
      // Requests in flight stay pending until this.
      rpc.dispose();
    });
  }

  static async open(path: string, onEvent: (event: Event) => void): Promise<Connection> {
    const socket = createConnection(path);
    await once(socket, "connect");
    const rpc = createMessageConnection(new SocketMessageReader(socket), new SocketMessageWriter(socket));
    rpc.onNotification("state/event", onEvent);
    rpc.listen();
    const closed = new Promise<void>((resolve) => socket.once("close", () => resolve()));
    return new Connection(rpc, closed, () => socket.destroy());
  }

  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    try {
      return await this.rpc.sendRequest<Result<M>>(method, params);
    } catch (error) {
      if (this.isClosed) {
        throw new Error("The Wilco server went away before it answered. See what it did before you try again.", {
          cause: error,
        });
      }
      throw error instanceof ResponseError ? new Refusal(error.code, error.message) : error;
    }
  }
}
