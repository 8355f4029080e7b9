import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { aimOf, type Target } from "../src/model/targets";
import { Icon, IconButton } from "./controls";
import { type Draft, listen, post } from "./host";

interface SendBoxProps {
  targets: Target[];
  live: boolean;
  draft: Draft;
  onChange: (change: (draft: Draft) => Draft) => void;
}

export function SendBox({ targets, live, draft, onChange }: SendBoxProps) {
  const input = useRef<HTMLTextAreaElement>(null);
  const [sending, setSending] = useState(false);
  const [outcome, setOutcome] = useState({ accepted: true, note: "" });

  // Text is never turned toward another agent because its own has gone. An empty box may be.
  const aim = aimOf(targets, draft) ?? (draft.to && (draft.body || draft.replyTo) ? undefined : targets[0]);
  const to = aim?.address ?? draft.to;
  const groups = [...new Set(targets.map(({ group }) => group))];

  useLayoutEffect(
    () =>
      listen((message) => {
        if (message.type !== "sent") return;
        setSending(false);
        setOutcome(message);
        if (message.accepted) onChange(({ to, target }) => ({ to, target, body: "" }));
      }),
    [],
  );
  useLayoutEffect(() => {
    const moved = aim && (aim.id !== draft.target || to !== draft.to);
    if (moved) onChange((before) => ({ ...before, to, target: aim.id }));
  });
  useLayoutEffect(() => {
    if (draft.replyTo) input.current?.focus();
  }, [draft.replyTo]);

  const send = () => {
    if (sending || !live) return;
    setSending(true);
    post({ type: "send", message: { to: aim?.id ?? to, body: draft.body, replyTo: draft.replyTo } });
  };

  return (
    <section class="send" aria-label="New message">
      {outcome.note && (
        <p class={outcome.accepted ? "note quiet" : "note error"} role="alert">
          <Icon name={outcome.accepted ? "info" : "error"} />
          {outcome.note}
        </p>
      )}
      <div class="field">
        <textarea
          ref={input}
          rows={1}
          dir="auto"
          aria-label="Message text"
          aria-description="Enter sends. Shift+Enter starts a new line."
          placeholder={`${draft.replyTo ? "Reply to" : "Message"} ${to}`}
          value={draft.body}
          readOnly={sending}
          onInput={({ currentTarget: { value } }) => {
            setOutcome({ accepted: true, note: "" });
            onChange((before) => ({ ...before, body: value }));
          }}
          onKeyDown={(event) => {
            // Enter also confirms a word in an input method.
            if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
            event.preventDefault();
            send();
          }}
        />
        <div class="address">
          <label for="to">To</label>
          <select
            id="to"
            value={to}
            onChange={({ currentTarget: { value } }) =>
              onChange((before) => ({ ...before, to: value, target: undefined }))
            }
          >
            {!aim && <option value={to}>{to} (gone)</option>}
            {groups.map((heading) => (
              <optgroup key={heading} label={heading}>
                {targets
                  .filter(({ group }) => group === heading)
                  .map(({ address }) => (
                    <option key={address} value={address}>
                      {address}
                    </option>
                  ))}
              </optgroup>
            ))}
          </select>
          {draft.replyTo ? (
            <span class="tag">
              reply to {draft.replyTo}
              <IconButton
                icon="close"
                label="Not a Reply"
                onClick={() => onChange((before) => ({ ...before, replyTo: undefined }))}
              />
            </span>
          ) : (
            <span class="hint">{live && aim?.state}</span>
          )}
          <IconButton icon="send" label="Send" disabled={sending || !live} onClick={send} />
        </div>
      </div>
    </section>
  );
}
