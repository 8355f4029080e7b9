import type { Store } from "../model/store";
import type { Event } from "../protocol.gen";
import type { Connection } from "./connection";

/** How many messages are fetched unasked, and again with each request for older ones. */
export const HISTORY = 10_000;
const PAGE = 1000;

/** Keeps a store equal to the server's state: a snapshot, then numbered events, and a new snapshot after a gap. */
export class Feed {
  private seq = 0;
  /** Events that overtook the snapshot that they follow. Undefined once it has come. */
  private early: Event[] | undefined = [];
  /** Rises with each snapshot, so that pages asked for under an earlier one are dropped. */
  private generation = 0;

  constructor(
    private readonly call: Connection["call"],
    private readonly store: Store,
    private readonly onError: (error: unknown) => void,
  ) {}

  async subscribe(): Promise<void> {
    const early = (this.early ??= []);
    this.generation++;
    const snapshot = await this.call("state/subscribe", {});
    this.early = undefined;
    this.seq = snapshot.seq;
    this.store.reset(snapshot);
    Promise.all([this.loadMessages(HISTORY), this.loadTasks(snapshot.tasks.next)]).catch(this.onError);
    for (const event of early) this.receive(event);
  }

  receive(event: Event): void {
    if (this.early) {
      this.early.push(event);
    } else if (event.seq === this.seq + 1) {
      this.seq = event.seq;
      this.store.apply(event);
    } else if (event.seq > this.seq) {
      this.subscribe().catch(this.onError);
    }
  }

  /** Fetches older messages until the store has that many, or all there are. */
  async loadMessages(count: number): Promise<void> {
    const { generation, store } = this;
    while (store.older && store.messages.size < count) {
      const page = await this.call("message/list", { before: store.older, limit: PAGE });
      if (generation !== this.generation) return;
      store.addMessages(page);
    }
  }

  private async loadTasks(before: number | undefined): Promise<void> {
    const { generation } = this;
    while (before) {
      const page = await this.call("task/list", { before, limit: PAGE });
      if (generation !== this.generation) return;
      this.store.addTasks(page.tasks);
      before = page.next;
    }
  }
}
