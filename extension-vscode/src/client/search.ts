import { type Found, NOTHING_FOUND } from "../model/rows";
import { describeError } from "../model/text";
import type { MessagePage, SearchParams } from "../protocol.gen";

/** A pause in typing of this length starts a search. */
const PAUSE_MS = 200;

/** The server's search for the words in the search box. Only an answer to the latest question counts. */
export class Search {
  /** These stay out of the store, since they include cleared messages. */
  found = NOTHING_FOUND;
  private question = 0;
  private pause: NodeJS.Timeout | undefined;

  constructor(
    private readonly ask: (params: SearchParams) => Promise<MessagePage>,
    private readonly onFound: (found: Found) => void,
  ) {}

  lookFor(words: string): void {
    clearTimeout(this.pause);
    this.question++;
    this.found = NOTHING_FOUND;
    if (words) this.pause = setTimeout(() => void this.fetch({ words, messages: [] }), PAUSE_MS);
  }

  /** Adds the next page of matches. */
  async more(): Promise<void> {
    if (this.found.next) await this.fetch(this.found);
  }

  private async fetch(before: Found): Promise<void> {
    const question = ++this.question;
    const { words, messages, next } = before;
    const found = await this.ask({ words, before: next }).then(
      (page) => ({ words, messages: [...messages, ...page.messages], next: page.next }),
      (error: unknown) => ({ ...before, failure: describeError(error) }),
    );
    if (question === this.question) this.onFound((this.found = found));
  }
}
