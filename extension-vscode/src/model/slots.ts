import type { Card } from "./cards";

/** A place in the Needs You view. */
export interface Slot {
  /** What is drawn there. */
  card: Card;
  /** Its buttons no longer apply. */
  stale: boolean;
}

/**
 * Lays cards out. While the pointer is in the view, nothing that is drawn changes or moves:
 * a card that is over keeps its place, and new ones go at the end.
 */
export function slotsFor(cards: Card[], before: Slot[], pointedAt: boolean): Slot[] {
  const waiting = new Map(cards.map((card) => [card.id, card]));
  const kept = (pointedAt ? before : []).map(({ card }): Slot => {
    const now = waiting.get(card.id);
    waiting.delete(card.id);
    return { card, stale: !now || (!!card.prompt && !now.prompt) };
  });
  // A dialog often shows an instant before its options are known, and such a card need not keep a last place.
  const end = kept.findLastIndex(({ card, stale }) => !stale || decides(card)) + 1;
  return [...kept.slice(0, end), ...[...waiting.values()].map((card) => ({ card, stale: false }))];
}

function decides({ prompt, buttons }: Card): boolean {
  return !!prompt || buttons.some(({ action }) => action !== "show");
}
