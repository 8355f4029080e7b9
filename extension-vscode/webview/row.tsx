import { memo } from "preact/compat";
import { ACTION_LABELS, messageBadge, messageDepth } from "../src/model/badges";
import { actionsOf, agentOf, isUnread, replyTarget } from "../src/model/inbox";
import { replyExcerpt } from "../src/model/markdown";
import { lastingSummary } from "../src/model/places";
import type { Row } from "../src/model/rows";
import { isElsewhere } from "../src/model/targets";
import { excerpt, joined, partyName } from "../src/model/text";
import { type Action, type Message, Person } from "../src/protocol.gen";
import { Icon, IconButton, Since } from "./controls";
import { Details } from "./details";
import { post } from "./host";

interface RowProps extends Row {
  position: number;
  count: number;
  deepQueue: number;
  /** Only the current row, and its buttons, are stops for the Tab key. */
  current: boolean;
  open: boolean;
  disabled: boolean;
  onCursor: (cursor: { id: string }) => void;
  onOpen: (id: string, open: boolean) => void;
  onAct: (id: string, action: Action) => void;
  onReply: (message: Message) => void;
}

export const MessageRow = memo(function MessageRow(props: RowProps) {
  const { message, earlier, open, disabled, onAct, onOpen } = props;
  const { id, from, to, advice, attention, finished } = message;
  const badge = messageBadge(message);
  const depth = messageDepth(message, props.deepQueue);
  const text = excerpt(message.body);
  const answer = message.turn?.error ? excerpt(message.turn.error) : replyExcerpt(message.turn?.reply ?? "");
  const waiting = message.status === "queued";
  const tabIndex = props.current ? 0 : -1;
  // A newer server may offer an action that this release cannot carry out.
  const buttons = actionsOf(message).filter((action) => action in ACTION_LABELS);
  const agent = agentOf(message);
  const answerable = isUnread(message) && !!replyTarget(message);
  // The server's words for a message in the inbox are meant for its sender.
  const says = to === Person ? "" : joined(" ", lastingSummary(message), (open || !finished) && advice);
  const label = joined(
    ". ",
    `${message.notice ? "Notice" : message.replyTo ? "Reply" : "Message"} from ${partyName(from)} to ${partyName(to)}`,
    joined(", ", badge.label, depth?.text, attention && "needs attention"),
    text,
  );

  return (
    <article
      class={joined(" ", "row", badge.tone, earlier && "earlier", attention && "attention", finished && "finished")}
      data-id={id}
      tabIndex={tabIndex}
      aria-label={label}
      aria-describedby={`says-${id}`}
      aria-posinset={props.position}
      aria-setsize={props.count}
      onFocusIn={() => props.onCursor({ id })}
      onClick={({ target }) => {
        const passive = target instanceof Element && !target.closest("button, .details");
        if (passive && getSelection()?.isCollapsed) onOpen(id, !open);
      }}
    >
      <header>
        <span class="route" title={`${partyName(from)} → ${partyName(to)}`}>
          {message.replyTo && <Icon name="reply" />}
          <bdi class="from">{partyName(from)}</bdi>
          <Icon name="arrow-small-right" />
          <bdi class="to">{partyName(to)}</bdi>
        </span>
        {message.notice && <span class="tag">notice</span>}
        {message.task && !message.notice && <span class="tag">task</span>}
        <span class="tools">
          {agent && !isElsewhere(agent) && (
            <IconButton
              icon="terminal"
              label={ACTION_LABELS.show}
              {...{ tabIndex, disabled }}
              onClick={() => onAct(id, "show")}
            />
          )}
          {replyTarget(message) && !answerable && (
            <IconButton icon="reply" label="Reply" tabIndex={tabIndex} onClick={() => props.onReply(message)} />
          )}
          <IconButton
            icon="copy"
            label="Copy Text"
            tabIndex={tabIndex}
            onClick={() => post({ type: "copy", id, part: "body" })}
          />
          <IconButton
            icon={open ? "chevron-up" : "chevron-down"}
            label="Details"
            expanded={open}
            tabIndex={tabIndex}
            onClick={() => onOpen(id, !open)}
          />
        </span>
        <span class="age">
          {waiting && <span class="roomy">waiting </span>}
          <Since at={message.createdAt} />
        </span>
      </header>

      {!open && (
        <p class="excerpt" dir="auto">
          {text}
        </p>
      )}
      {!open && answer && (
        <p class="excerpt answer" dir="auto">
          {answer}
        </p>
      )}
      <p class={open ? "state open" : "state"}>
        <span class="badge">
          <Icon name={badge.icon} />
          {badge.label}
        </span>
        {depth && (
          <span class={depth.deep ? "depth deep" : "depth"}>
            {depth.deep && <Icon name="flame" />}
            {depth.deep ? `deep: ${depth.text}` : depth.text}
          </span>
        )}
        <span class="says" id={`says-${id}`}>
          {says}
        </span>
      </p>

      {buttons.length > 0 && (
        <div class="actions">
          {answerable && (
            <button class="primary" tabIndex={tabIndex} onClick={() => props.onReply(message)}>
              Reply
            </button>
          )}
          {buttons.map((action, index) => (
            <button
              key={action}
              class={attention && index === 0 && !answerable ? "primary" : "secondary"}
              {...{ tabIndex, disabled }}
              // After the first click of two, another button may be in this place.
              onClick={({ detail }) => detail < 2 && onAct(id, action)}
            >
              {ACTION_LABELS[action]}
            </button>
          ))}
        </div>
      )}
      {open && <Details message={message} />}
    </article>
  );
});
