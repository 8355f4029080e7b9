/** The focus takes about 50 ms to move, on an idle machine. No event says when it has. */
export const HANDOVER_MS = 400;

/**
 * The moment in which the focus passes to a terminal. A tree view learns one timer late that it has lost
 * the focus, and takes it back if a refresh ends before then. So trees wait for this to be over.
 */
export class Handover {
  private current: Promise<void> | undefined;

  begin(): void {
    const current = new Promise<void>((resolve) => {
      setTimeout(() => {
        if (this.current === current) this.current = undefined;
        resolve();
      }, HANDOVER_MS);
    });
    this.current = current;
  }

  async over(): Promise<void> {
    while (this.current) await this.current;
  }
}
