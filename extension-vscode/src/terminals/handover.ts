/**
 * The moment in which the focus passes to a terminal. A tree view learns one timer late that it has lost
 * the focus, and takes it back if a refresh ends before then. So trees wait for this to be over.
 */
export class Handover {
  private current: Promise<void> | undefined;

  /** It lasts until `focused` settles. */
  begin(focused: Promise<unknown>): void {
    const end = () => {
      if (this.current === current) this.current = undefined;
    };
    const current = focused.then(end, end);
    this.current = current;
  }

  async over(): Promise<void> {
    while (this.current) await this.current;
  }
}
