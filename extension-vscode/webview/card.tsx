import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Card, type FromCards, linesOf } from "../src/model/cards";
import { DOUBLE_CLICK_MS } from "../src/model/clicks";
import type { Slot } from "../src/model/slots";
import { joined, visible } from "../src/model/text";
import { Answers } from "./answers";
import { Icon, IconButton, Since } from "./controls";
import { listen, post } from "./host";

/** A text of more lines than this gets a box that scrolls, and can be opened in an editor. */
const LONG = { diff: 8, prose: 12, code: 30 };

interface CardProps extends Slot {
  /** A new object each time that the card is to get the keyboard. */
  wanted?: object;
  /** Makes room for the cards that still wait, if there are any. */
  onNext?: () => void;
  /** It has gone, after a key of the person's decided it. */
  onDealtWith: () => void;
}

export function NeedCard({ card, stale, wanted, onNext, onDealtWith }: CardProps) {
  const { id, agent, title, prompt } = card;
  const element = useRef<HTMLElement>(null);
  const settled = useSettled(element);
  const [busy, setBusy] = useState(false);
  const [note, setNote] = useState<string>();
  const use = useRef({ byKey: false, decided: false }).current;

  useLayoutEffect(
    () =>
      listen((message) => {
        if (message.type !== "done" || message.id !== id) return;
        setBusy(false);
        setNote(message.note);
      }),
    [],
  );
  useLayoutEffect(
    () => () => {
      if (use.byKey && use.decided) queueMicrotask(onDealtWith);
    },
    [],
  );
  useLayoutEffect(() => {
    if (wanted) element.current?.focus();
  }, [wanted]);

  const ready = settled && !busy && !stale;
  const request = (message: FromCards) => {
    if (!ready) return;
    use.decided = message.type === "answer" || (message.type === "act" && message.action !== "show");
    setBusy(true);
    post(message);
  };

  // A digit presses that button of the card.
  const onKeyDown = (event: KeyboardEvent) => {
    const { key, repeat, ctrlKey, altKey, metaKey, target } = event;
    use.byKey = true;
    if (repeat && !(target instanceof HTMLInputElement) && key === "Enter") event.preventDefault();
    if (!/^[1-9]$/.test(key) || repeat || ctrlKey || altKey || metaKey || target instanceof HTMLInputElement) return;
    element.current?.querySelectorAll<HTMLElement>(".choices button")[Number(key) - 1]?.click();
  };

  return (
    <section
      ref={element}
      class={joined(" ", "card", card.tone, stale && "stale")}
      tabIndex={0}
      aria-label={`${agent}: ${title}`}
      onKeyDown={onKeyDown}
      onPointerDown={() => (use.byKey = false)}
    >
      <header>
        <Icon name={stale ? "check" : card.icon} />
        <bdi>{agent}</bdi>
        <span class="age">{stale ? (note ?? (busy ? "" : "No longer waiting")) : <Since at={card.since} />}</span>
        {stale && onNext && (
          <button class="link" onClick={onNext}>
            Next
          </button>
        )}
        {!stale && prompt && (
          <IconButton icon="terminal" label="Show Terminal" onClick={() => post({ type: "act", id, action: "show" })} />
        )}
      </header>
      <h2 dir="auto">{visible(title)}</h2>
      {card.text && <Text card={card} />}
      {prompt ? (
        <Answers prompt={prompt} ready={ready} onAnswer={(answer) => request({ type: "answer", id, answer })} />
      ) : (
        <div class="choices">
          {card.buttons.map(({ action, label }, index) => (
            <button
              key={action}
              class={index === 0 ? "primary" : "secondary"}
              aria-disabled={!ready}
              onClick={({ detail }) => detail < 2 && request({ type: "act", id, action })}
            >
              {label}
            </button>
          ))}
        </div>
      )}
    </section>
  );
}

function Text({ card }: { card: Card }) {
  const { id, text, form } = card;
  const lines = linesOf(card);
  const long = lines.length > LONG[form] || text.length > LONG[form] * 100;
  const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };
  return (
    <>
      <pre
        class={joined(" ", form, long && "long")}
        dir={form === "prose" ? "auto" : "ltr"}
        tabIndex={long ? 0 : undefined}
      >
        {form === "diff"
          ? lines.map((line, index) => (
              <span key={index} class={kinds[line.charAt(0)]}>
                {line}
              </span>
            ))
          : lines.join("\n")}
      </pre>
      {long && (
        <button class="link" onClick={() => post({ type: "open", id })}>
          Open all of it in an editor
        </button>
      )}
    </>
  );
}

/** Reports that a card has been where it is for long enough that a click or key on it can be meant for it. */
function useSettled(element: { current: HTMLElement | null }): boolean {
  const [place, setPlace] = useState({ at: "", settled: false });
  useLayoutEffect(() => {
    const at = `${element.current?.offsetTop ?? 0} ${element.current?.offsetHeight ?? 0}`;
    if (at !== place.at) setPlace({ at, settled: false });
  });
  useLayoutEffect(() => {
    const timer = setTimeout(() => setPlace({ at: place.at, settled: true }), DOUBLE_CLICK_MS);
    return () => clearTimeout(timer);
  }, [place.at]);
  return place.settled;
}
