// The arithmetic of a list that draws only the rows in sight.

/** Where each row starts, and last of all where the list ends. */
export function offsetsOf(heights: number[]): number[] {
  let end = 0;
  return [0, ...heights.map((height) => (end += height))];
}

/** The row that covers a position, or the nearest one. */
function rowAt(offsets: number[], position: number): number {
  let [low, high] = [0, offsets.length - 2];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((offsets[middle] ?? 0) <= position) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The rows to draw, in order: those between two positions, and `pinned`, which would lose the focus otherwise. */
export function rowsToDraw(offsets: number[], from: number, to: number, pinned: number): number[] {
  if (offsets.length < 2) return [];
  const [first, last] = [rowAt(offsets, from), rowAt(offsets, to)];
  const inSight = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  return [...(pinned >= 0 && pinned < first ? [pinned] : []), ...inSight, ...(pinned > last ? [pinned] : [])];
}
