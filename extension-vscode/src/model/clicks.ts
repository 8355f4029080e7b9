/** What systems allow between the two clicks of a double click, by default. */
export const DOUBLE_CLICK_MS = 500;

/** Tells a click from the second half of a double click, which may land on a row or button that has only just come. */
export class Clicks {
  private last = -Infinity;

  isFirst(now: number): boolean {
    const first = now - this.last >= DOUBLE_CLICK_MS;
    if (first) this.last = now;
    return first;
  }
}
