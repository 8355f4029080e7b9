import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Card } from "../src/model/cards";
import { type Slot, slotsFor } from "../src/model/slots";
import { NeedCard } from "./card";
import { Icon } from "./controls";
import { listen, post } from "./host";

export function Needs() {
  const [slots, setSlots] = useState<Slot[]>([]);
  const [connected, setConnected] = useState(false);
  /** The card that is to get the keyboard. */
  const [wanted, setWanted] = useState<{ id: string }>();
  const known = useRef({ cards: [] as Card[], pointedAt: false }).current;
  const closeUp = () => setSlots(slotsFor(known.cards, [], false));

  useLayoutEffect(() => {
    const stop = listen((message) => {
      if (message.type === "focus") {
        closeUp();
        setWanted({ id: message.id });
      }
      if (message.type !== "cards") return;
      known.cards = message.cards;
      setConnected(message.connected);
      setSlots((before) => slotsFor(message.cards, before, known.pointedAt));
    });
    post("ready");
    return stop;
  }, []);

  // The keyboard moves on only from a card that it has dealt with. A key that was meant for one must not reach another.
  const moveOn = () => {
    const [next] = known.cards;
    if (next && document.hasFocus() && !known.pointedAt) setWanted({ id: next.id });
  };

  const waiting = slots.filter(({ stale }) => !stale);
  return (
    <main
      class="cards"
      onPointerMove={() => (known.pointedAt = true)}
      onPointerLeave={() => {
        known.pointedAt = false;
        closeUp();
      }}
    >
      {slots.map((slot) => (
        <NeedCard
          key={slot.card.id}
          {...slot}
          wanted={wanted?.id === slot.card.id ? wanted : undefined}
          onNext={waiting.length > 0 ? closeUp : undefined}
          onDealtWith={moveOn}
        />
      ))}
      {slots.length === 0 && connected && (
        <p class="calm">
          <Icon name="check" />
          Nothing needs you.
        </p>
      )}
      <div class="unseen" role="status">
        {waiting.slice(-1).map(({ card }) => `${card.agent}: ${card.title}`)}
      </div>
    </main>
  );
}
