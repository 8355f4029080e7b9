import assert from "node:assert/strict";
import { test } from "node:test";
import { overviewOf } from "../../src/model/overview";
import { cardOf } from "../../src/model/cards";
import { needsOf, nextNeed, stuckMessages } from "../../src/model/needs";
import { Told } from "../../src/model/told";
import { asker, connectedStore, delivery, message, pane, stuck, task, WINDOW } from "./fixtures";

test("a page that was on its way undoes neither a change nor a clearing", () => {
  const store = connectedStore();
  store.apply({ seq: 1, message: message(1, { rev: 2, status: "withdrawn" }) });
  store.apply({ seq: 2, messagesCleared: ["m2"] });
  store.apply({ seq: 3, task: task(1, { state: "done" }) });
  store.addPage({ messages: [message(3), message(2), message(1)] });
  store.addTasks([task(1)]);
  assert.deepEqual([...store.messages.keys()], ["m1", "m3"]);
  assert.equal(store.messages.get("m1")?.status, "withdrawn");
  assert.equal(store.tasks.get("t1")?.state, "done");
});

test("messages move up in a queue with no event of their own", () => {
  const behind = (seq: number, to = "builder") => message(seq, { to, hold: "behind", ahead: seq - 1 });
  const inAgent = message(5, { status: "sent", delivery: delivery("queued_behind", { queueDepth: 3 }) });
  const store = connectedStore([], [inAgent, behind(4, "other"), behind(3), behind(2), behind(1)]);
  const ahead = () => ["m1", "m3", "m4"].map((id) => store.messages.get(id)?.ahead);

  store.apply({ seq: 1, message: message(2, { rev: 2, status: "withdrawn" }) });
  assert.deepEqual(ahead(), [0, 1, 3]);
  store.apply({ seq: 2, message: message(1, { rev: 2, status: "delivering" }) });
  assert.deepEqual(ahead(), [undefined, 1, 3]);
  store.apply({ seq: 3, message: message(1, { rev: 3, status: "sent" }) });
  assert.deepEqual(ahead(), [undefined, 0, 3]);

  store.apply({ seq: 4, pane: pane("builder", { delivery: delivery("queued_behind", { queueDepth: 1 }) }) });
  assert.equal(store.messages.get("m5")?.delivery?.queueDepth, 1);
});

test("what needs the person is what the server says, plus blocked agents", () => {
  const ownDraft = pane("writer", { draft: true, delivery: delivery("needs_enter") });
  const loop = message(2, { hold: "loop", attention: true, actions: ["release"] });
  const store = connectedStore([ownDraft, asker("asker")], [message(3), loop, stuck(1)]);
  assert.equal(needsOf(store).length, 3);
  assert.deepEqual(stuckMessages(store), [stuck(1)]);

  store.apply({ seq: 1, message: message(1, { rev: 2 }) });
  assert.deepEqual(stuckMessages(store), []);
  store.setStatus({ kind: "stopped" });
  assert.equal(needsOf(store).length, 0);
});

test("a dialog counts once, however many messages it holds", () => {
  const held = (seq: number, to: string) => message(seq, { to, hold: "busy", attention: true });
  const messages = [held(1, "asker"), held(2, "asker"), held(3, "blog/asker")];
  const needs = needsOf(connectedStore([asker("asker")], messages));
  assert.deepEqual(
    needs.map((need) => cardOf(need).agent),
    ["asker", "blog/asker"],
  );
});

test("going to the next need visits each in turn, oldest first", () => {
  const needs = needsOf(connectedStore([asker("late", 5), asker("early", -5)], [stuck(1)]));
  const after = (id: string | undefined) => needs.findIndex((need) => need === nextNeed(needs, id));
  assert.deepEqual(
    needs.map((need) => cardOf(need).agent),
    ["early", "builder", "late"],
  );
  assert.deepEqual([undefined, ...needs.map(({ id }) => id), "settled"].map(after), [0, 1, 2, 0, 0]);
  assert.equal(nextNeed(needsOf(connectedStore()), "m1"), undefined);
});

test("the status bar says the most pressing thing", () => {
  const store = connectedStore();
  const text = () => overviewOf(store)?.text;
  assert.equal(text(), undefined);
  store.apply({ seq: 1, pane: pane("a") });
  assert.equal(text(), "Wilco: 1 agent");
  store.apply({ seq: 2, pane: pane("b", { activity: "working" }) });
  store.apply({ seq: 3, pane: pane("c", { activity: "exited", lost: true }) });
  store.apply({ seq: 3, pane: pane("d", { activity: "exited", lost: true, stopped: true }) });
  assert.equal(text(), "Wilco: 1 of 2 working · 1 lost");
  store.apply({ seq: 4, message: stuck(1) });
  store.apply({ seq: 5, window: { ...WINDOW, paused: true } });
  assert.equal(text(), "Wilco: 1 needs you · 1 lost · paused");
  store.setStatus({ kind: "down", reason: "" });
  assert.equal(text(), "Wilco: server down");
});

test("a thing is new once, also across a reload, and memory is bounded", () => {
  const before = new Told([], 2);
  assert.deepEqual(["a", "a", "b", "c"].map(before.first.bind(before)), [true, false, true, true]);
  assert.deepEqual(before.keys(), ["b", "c"]);
  assert.equal(new Told(before.keys()).first("c"), false);
});
