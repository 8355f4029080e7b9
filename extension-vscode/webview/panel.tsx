import { useCallback, useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { EMPTY_BOARD, updated } from "../src/model/board";
import { replyTarget } from "../src/model/inbox";
import type { Surroundings } from "../src/model/panel";
import { NO_FILTER, rowsOf } from "../src/model/rows";
import type { Message } from "../src/protocol.gen";
import { Banners } from "./banners";
import { type Draft, listen, post, save, saved } from "./host";
import { type Cursor, List } from "./list";
import { SendBox } from "./send-box";
import { Toolbar } from "./toolbar";

export function Panel() {
  const [{ surroundings, messages, news }, setBoard] = useState(EMPTY_BOARD);
  const [filter, setFilter] = useState(() => saved().filter ?? NO_FILTER);
  const [draft, setDraft] = useState<Draft>(() => saved().draft ?? { to: "", body: "" });
  const [cursor, setCursor] = useState<Cursor>({});

  useLayoutEffect(() => {
    const stop = listen((message) => {
      if (message.type === "update") setBoard((board) => updated(board, message));
      if (message.type === "reveal") {
        setFilter(message.filter);
        setCursor({ focus: true });
      }
    });
    post("ready");
    return stop;
  }, []);
  useEffect(() => save({ filter, draft }), [filter, draft]);

  const rows = useMemo(() => rowsOf(messages.values(), filter), [messages, filter]);
  const reply = useCallback((message: Message) => {
    const to = replyTarget(message);
    if (to) setDraft(({ body }) => ({ body, replyTo: message.id, to }));
  }, []);
  const live = surroundings.status.kind === "connected";

  return (
    <main class={live ? "" : "offline"}>
      <Banners {...surroundings} />
      {messages.size > 0 && <Toolbar messages={messages} filter={filter} onChange={setFilter} />}
      {rows.length > 0 ? (
        <List
          rows={rows}
          filter={filter}
          surroundings={surroundings}
          cursor={cursor}
          onCursor={setCursor}
          onReply={reply}
        />
      ) : (
        <Empty filtered={messages.size > 0} surroundings={surroundings} onClear={() => setFilter(NO_FILTER)} />
      )}
      {(surroundings.targets.length > 0 || draft.body || draft.replyTo) && (
        <SendBox targets={surroundings.targets} live={live} draft={draft} onChange={setDraft} />
      )}
      <div class="unseen" role="status">
        {news}
      </div>
    </main>
  );
}

function Empty(props: { filtered: boolean; surroundings: Surroundings; onClear: () => void }) {
  const { status, targets, hasOlder } = props.surroundings;
  if (props.filtered) {
    return (
      <div class="empty">
        <p>No {hasOlder && "recent "}message matches.</p>
        <button class="link" onClick={props.onClear}>
          Clear Filters
        </button>
        {hasOlder && (
          <button class="link" onClick={() => post({ type: "loadOlder" })}>
            Load Older Messages
          </button>
        )}
      </div>
    );
  }
  const hint = targets.length > 0 ? "Send one below, and see what the agent does with it." : "Start an agent first.";
  return <div class="empty">{status.kind === "connected" && <p>No messages yet. {hint}</p>}</div>;
}
