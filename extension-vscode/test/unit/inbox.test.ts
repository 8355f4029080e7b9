import assert from "node:assert/strict";
import { test } from "node:test";
import { messageBadge } from "../../src/model/badges";
import { cardOf } from "../../src/model/cards";
import { actionsOf, agentOf, replyTarget } from "../../src/model/inbox";
import { needsOf } from "../../src/model/needs";
import { connectedStore, message, unread } from "./fixtures";

const notice = unread(2, { from: "wilco", notice: "task stalled" });

test("neither unread nor read looks like trouble", () => {
  const looks = [unread(1), message(1, { to: "user", status: "read" })].map(messageBadge);
  assert.deepEqual(
    looks.map(({ label, tone }) => `${label} ${tone}`),
    ["unread waiting", "read quiet"],
  );
});

test("a card has the sender and the whole text, and a notice cannot be answered", () => {
  const body = "Which branch? ".repeat(50);
  const cards = needsOf(connectedStore([], [unread(1, { body }), notice])).map(cardOf);
  assert.deepEqual(
    cards.map(({ agent, title, buttons }) => [agent, title, ...buttons.map(({ label }) => label)]),
    [
      ["builder", "Message for you", "Reply", "Mark as Read"],
      ["wilco", "Notice: task stalled", "Mark as Read"],
    ],
  );
  assert.equal(cards[0]?.text, body);
});

test("the person is never resent to, attached to or replied to", () => {
  assert.deepEqual(actionsOf(message(1, { to: "user", status: "withdrawn", actions: ["resend"] })), []);
  const messages = [unread(1), notice, message(3), message(4, { from: "wilco" }), message(5, { from: "blog/user" })];
  assert.deepEqual(messages.map(agentOf), ["builder", undefined, "builder", "builder", "builder"]);
  assert.deepEqual(messages.map(replyTarget), ["builder", undefined, "builder", "builder", undefined]);
});
