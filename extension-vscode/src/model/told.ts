/** Tells what is new from what the person has been told already. */
export class Told {
  private readonly seen: Set<string>;

  constructor(
    seen: readonly string[] = [],
    private readonly limit = 1000,
  ) {
    this.seen = new Set(seen);
  }

  /** Reports whether this is the first time for the key. Past the limit, the oldest is forgotten. */
  first(key: string): boolean {
    if (this.seen.has(key)) return false;
    this.seen.add(key);
    const [oldest] = this.seen;
    if (this.seen.size > this.limit && oldest !== undefined) this.seen.delete(oldest);
    return true;
  }

  keys(): string[] {
    return [...this.seen];
  }
}
