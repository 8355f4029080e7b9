import type { ComponentChildren } from "preact";
import { useCallback, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Surroundings } from "../src/model/panel";
import type { Filter, Row } from "../src/model/rows";
import type { Action, Message } from "../src/protocol.gen";
import { listen, post } from "./host";
import { MessageRow } from "./row";
import { useViewport } from "./viewport";

/** The row that the keyboard is on; the first, if there is none of that id. */
export interface Cursor {
  id?: string;
  /** The focus has yet to follow. */
  focus?: boolean;
}

interface ListProps {
  rows: Row[];
  filter: Filter;
  surroundings: Surroundings;
  cursor: Cursor;
  onCursor: (cursor: Cursor) => void;
  onReply: (message: Message) => void;
  /** What follows the last row. */
  children: ComponentChildren;
}

export function List({ rows, filter, surroundings, cursor, onCursor, onReply, children }: ListProps) {
  const ids = useMemo(() => rows.map(({ message }) => message.id), [rows]);
  const current = useMemo(() => Math.max(0, ids.indexOf(cursor.id ?? "")), [ids, cursor.id]);
  const { scroller, drawn, span, onScroll, pageRows } = useViewport(ids, current);
  const [open, setOpen] = useIds();
  const [busy, setBusy] = useIds();

  useLayoutEffect(
    () =>
      listen((message) => {
        if (message.type === "acted") setBusy(message.id, false);
      }),
    [],
  );
  useLayoutEffect(() => scroller.current?.scrollTo(0, 0), [filter]);
  const currentRow = () => scroller.current?.querySelector<HTMLElement>("article[tabindex='0']");
  useLayoutEffect(() => {
    if (!cursor.focus) return;
    currentRow()?.focus({ preventScroll: true });
    currentRow()?.scrollIntoView({ block: "nearest" });
  }, [cursor]);
  useLayoutEffect(() => {
    if (open.size > 0) currentRow()?.scrollIntoView({ block: "nearest" });
  }, [open]);

  const act = useCallback((id: string, action: Action) => {
    setBusy(id, true);
    post({ type: "act", id, action });
    // The button goes when its work is done, and would take the focus with it.
    onCursor({ id, focus: true });
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    const id = ids[current];
    if (!id || event.ctrlKey || event.metaKey || event.altKey) return;
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -pageRows, PageDown: pageRows, Home: -Infinity, End: Infinity };
    const folds = { ArrowLeft: false, ArrowRight: true, Enter: !open.has(id), " ": !open.has(id) };
    const onRow = event.target instanceof Element && event.target.matches("article");
    if (has(steps, event.key)) {
      onCursor({ id: ids[Math.max(0, Math.min(ids.length - 1, current + steps[event.key]))], focus: true });
    } else if (has(folds, event.key) && onRow) setOpen(id, folds[event.key]);
    else return;
    event.preventDefault();
  };

  const live = surroundings.status.kind === "connected";
  const afterLast = (drawn.at(-1) ?? -1) + 1;
  return (
    <div class="list" ref={scroller} onScroll={onScroll} tabIndex={-1}>
      <div role="feed" aria-label="Messages, newest first" onKeyDown={onKeyDown}>
        {drawn.flatMap((index, order) => {
          const row = rows[index];
          if (!row) return [];
          const { id } = row.message;
          const skipped = span((drawn[order - 1] ?? -1) + 1, index);
          return [
            skipped > 0 && <div key={`before ${id}`} class="gap" style={{ height: `${skipped}px` }} />,
            <MessageRow
              key={id}
              {...row}
              position={index + 1}
              count={rows.length}
              deepQueue={surroundings.deepQueue}
              current={index === current}
              open={open.has(id)}
              disabled={!live || busy.has(id)}
              onCursor={onCursor}
              onOpen={setOpen}
              onAct={act}
              onReply={onReply}
            />,
          ];
        })}
        <div class="gap" style={{ height: `${span(afterLast, rows.length)}px` }} />
      </div>
      {children}
    </div>
  );
}

function has<T extends object>(table: T, key: PropertyKey): key is keyof T {
  return Object.hasOwn(table, key);
}

/** A set of ids, and a function that puts one in or takes it out. */
function useIds() {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const set = useCallback((id: string, member: boolean) => {
    setIds((before) => new Set(member ? [...before, id] : [...before].filter((each) => each !== id)));
  }, []);
  return [ids, set] as const;
}
