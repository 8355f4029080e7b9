import type { Store } from "../model/store";
import type { Event } from "../protocol.gen";
import { type Connection, Refusal } from "./connection";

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
    Promise.all([this.loadAttention(), this.loadOlder(), this.loadTasks(snapshot.tasks.next)]).catch(this.onError);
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

  /** Fetches the next page of older messages, if there is one. */
  async loadOlder(): Promise<void> {
    const { generation, store } = this;
    if (!store.older) return;
    const page = await this.call("message/list", { before: store.older, limit: PAGE });
    if (generation === this.generation) store.addPage(page);
  }

  /** A message that needs the person may be older than any page that has been fetched. */
  private async loadAttention(): Promise<void> {
    const { generation, store } = this;
    for (let before = store.older; before;) {
      const page = await this.call("message/attention", { before, limit: PAGE }).catch((error: unknown) => {
        // A server that is about to be replaced lacks the method.
        if (error instanceof Refusal) return undefined;
        throw error;
      });
      if (!page || generation !== this.generation) return;
      store.addMessages(page.messages);
      before = page.next;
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
