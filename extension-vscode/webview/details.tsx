import { useEffect } from "preact/hooks";
import { joined } from "../src/model/text";
import { timelineOf } from "../src/model/timeline";
import type { Message } from "../src/protocol.gen";
import { post } from "./host";
import { Reply } from "./reply";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** The rest of a row: the whole text, the agent's reply, and how the message got where it is. */
export function Details({ message }: { message: Message }) {
  const { id, body, turn, task, replyTo } = message;
  useEffect(() => {
    if (turn) post({ type: "read", id });
  }, [!turn]);
  return (
    <div class="details">
      <pre dir="auto" aria-label="Full text">
        {body}
      </pre>
      {turn?.reply && <Reply id={id} text={turn.reply} />}
      {turn?.error && (
        <>
          <h2>Error</h2>
          <pre dir="auto">{turn.error}</pre>
        </>
      )}
      <h2>Timeline</h2>
      <ol class="timeline" aria-label="Timeline">
        {timelineOf(message).map(({ at, name, detail, evidence }, index) => (
          <li key={index} class={evidence ? "evidence" : ""}>
            <time dateTime={at}>{clock.format(new Date(at))}</time>
            <span>
              <b>{evidence ? `evidence (${name})` : name}</b> {detail}
            </span>
          </li>
        ))}
      </ol>
      <p class="ids">{joined(" · ", `id ${id}`, replyTo && `reply to ${replyTo}`, task && `task ${task}`)}</p>
    </div>
  );
}
