import { useCallback, useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { EMPTY_BOARD, updated } from "../src/model/board";
import { replyTarget } from "../src/model/inbox";
import type { Surroundings } from "../src/model/panel";
import { type Found, NO_FILTER, rowsOf } from "../src/model/rows";
import type { Message } from "../src/protocol.gen";
import { Banners } from "./banners";
import { type Draft, listen, post, save, saved } from "./host";
import { type Cursor, List } from "./list";
import { useFound } from "./search";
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

  const live = surroundings.status.kind === "connected";
  const found = useFound(filter.search.trim(), live);
  const rows = useMemo(() => rowsOf(messages, filter, found?.messages ?? []), [messages, filter, found]);
  const reply = useCallback((message: Message) => {
    const to = replyTarget(message);
    if (to) setDraft(({ body }) => ({ body, replyTo: message.id, to }));
  }, []);
  const anyToFilter = messages.size > 0 || !!filter.search;
  const older = <Older found={found} hasOlder={surroundings.hasOlder} live={live} />;

  return (
    <main class={live ? "" : "offline"}>
      <Banners {...surroundings} />
      {anyToFilter && <Toolbar messages={messages} filter={filter} onChange={setFilter} />}
      {rows.length > 0 ? (
        <List
          rows={rows}
          filter={filter}
          surroundings={surroundings}
          cursor={cursor}
          onCursor={setCursor}
          onReply={reply}
        >
          {older}
        </List>
      ) : anyToFilter ? (
        <div class="empty">
          <p>{found ? `No ${surroundings.hasOlder && !found.words ? "recent " : ""}message matches.` : "Searching…"}</p>
          <button class="link" onClick={() => setFilter(NO_FILTER)}>
            Clear Filters
          </button>
          {older}
        </div>
      ) : (
        <Empty {...surroundings} />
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

/** The end of the list: the way to older messages, or to older matches during a search. */
function Older({ found, hasOlder, live }: { found?: Found; hasOlder: boolean; live: boolean }) {
  if (!found) return null;
  if (found.failure) return <p class="older">The history was not searched. {found.failure}</p>;
  if (found.words ? !found.next : !hasOlder) return null;
  return (
    <button class="link older" disabled={!live} onClick={() => post({ type: found.words ? "findOlder" : "loadOlder" })}>
      Load Older {found.words ? "Matches" : "Messages"}
    </button>
  );
}

function Empty({ status, targets }: Surroundings) {
  const hint = targets.length > 0 ? "Send one below, and see what the agent does with it." : "Start an agent first.";
  return <div class="empty">{status.kind === "connected" && <p>No messages yet. {hint}</p>}</div>;
}
