import type { Message, Pane } from "../protocol.gen";

// The server sends no event for a message that only moves up in a queue, so its place is kept up to date here.

function isInLine({ status, hold }: Message): boolean {
  return status === "delivering" || (status === "queued" && hold !== "loop" && hold !== "rate");
}

/** Reports a message whose place can change. */
export function hasPlace(message: Message): boolean {
  return isInLine(message) || !!message.delivery?.queued;
}

/** The messages that move because an earlier one has joined or left Wilco's queue, as they are now. */
export function movedBy(before: Message, after: Message, waiting: Iterable<Message>): Message[] {
  const by = Number(isInLine(after)) - Number(isInLine(before));
  if (by === 0) return [];
  return [...waiting]
    .filter(({ to, seq, status }) => to === after.to && seq > after.seq && status === "queued")
    .map((message) => ({ ...message, ahead: Math.max(0, (message.ahead ?? 0) + by) }));
}

/** The messages in an agent's own queue whose depth is no longer that of its pane, as they are now. */
export function deepenedBy(address: string, pane: Pane, waiting: Iterable<Message>): Message[] {
  const { queueDepth, queueDepthAtLeast } = pane.delivery;
  return [...waiting].flatMap(({ delivery, ...message }) => {
    if (message.to !== address || !delivery?.queued) return [];
    if (delivery.queueDepth === queueDepth && delivery.queueDepthAtLeast === queueDepthAtLeast) return [];
    return { ...message, delivery: { ...delivery, queueDepth, queueDepthAtLeast } };
  });
}

/** A message's summary, without a place that it may have left. */
export function lastingSummary({ hold, ahead, delivery, summary }: Message): string {
  if (delivery?.queued) return "In the agent's own queue. Not started.";
  return hold === "behind" && ahead ? "In line: earlier messages go in first." : summary;
}
