import assert from "node:assert/strict";
import { test } from "node:test";
import { type Board, EMPTY_BOARD, updated } from "../../src/model/board";
import { type Filter, NO_FILTER, rowsOf } from "../../src/model/rows";
import { timelineOf } from "../../src/model/timeline";
import { offsetsOf, rowsToDraw } from "../../src/model/viewport";
import type { Message } from "../../src/protocol.gen";
import { delivery, message, stuck } from "./fixtures";

const listed = (messages: Message[], filter: Partial<Filter> = {}, found: Message[] = []) =>
  rowsOf(new Map(messages.map((each) => [each.id, each])), { ...NO_FILTER, ...filter }, found).map(
    (row) => (row.earlier ? "└" : "") + row.message.id,
  );

test("rows are newest first, with a thread together under its newest message", () => {
  const messages = [message(1), message(2), message(3, { thread: "m1" }), message(4), message(5, { thread: "m1" })];
  assert.deepEqual(listed(messages), ["m5", "└m3", "└m1", "m4", "m2"]);
});

test("filters combine, and a pane matches at either end", () => {
  const messages = [stuck(1), message(2, { from: "builder", to: "tester" }), message(3, { to: "tester" })];
  assert.deepEqual(listed(messages, { pane: "builder" }), ["m2", "m1"]);
  assert.deepEqual(listed(messages, { pane: "builder", attention: true }), ["m1"]);
});

test("search ignores case, order, spacing and Unicode form, and has no special characters", () => {
  const messages = [message(1, { body: "Cafe\u0301 Привет (v2)" }), message(2, { task: "t9" })];
  assert.deepEqual(listed(messages, { search: "  привет  CAFÉ (v2 " }), ["m1"]);
  assert.deepEqual(listed(messages, { search: "t9" }), ["m2"]);
  assert.deepEqual(listed(messages, { search: ".*" }), []);
});

test("search covers replies, and a task's messages are only its own", () => {
  const turn = { endedAt: "", outcome: "ended", reply: "A walnut." } as const;
  const messages = [message(1, { task: "t1", turn }), message(2, { task: "t10" })];
  assert.deepEqual(listed(messages, { search: "walnut" }), ["m1"]);
  assert.deepEqual(listed(messages, { task: "t1" }), ["m1"]);
});

test("what the server finds joins the matches on names, once each, and passes the other filters", () => {
  const messages = [message(5, { to: "walnut" }), stuck(6), message(7, { body: "walnut" }), message(8)];
  const found = [message(7, { body: "walnut" }), message(6), message(1, { to: "tester" })];
  assert.deepEqual(listed(messages, { search: "walnut" }, found), ["m7", "m6", "m5", "m1"]);
  assert.deepEqual(listed(messages, { search: "walnut", pane: "tester" }, found), ["m1"]);
  assert.deepEqual(listed(messages, { search: "walnut", attention: true }, found), ["m6"]);
});

test("the board keeps untouched messages, and tells only of new trouble", () => {
  const step = (board: Board, changed: Message[], cleared: string[] = [], reset = false) =>
    updated(board, { type: "update", surroundings: board.surroundings, reset, changed, cleared });
  const loaded = step(EMPTY_BOARD, [stuck(1), message(2), message(3)], [], true);
  assert.equal(loaded.news, "");
  assert.equal(step(loaded, []).messages, loaded.messages);

  const next = step(loaded, [stuck(2)], ["m3"]);
  assert.equal(next.messages.get("m1"), loaded.messages.get("m1"));
  assert.deepEqual([[...next.messages.keys()], next.news], [["m1", "m2"], "Message to builder: In the composer."]);
  assert.deepEqual([...step(next, [message(4)], [], true).messages.keys()], ["m4"]);
});

test("of 10,000 rows, only those in sight and the focused one are drawn", () => {
  const offsets = offsetsOf(Array.from({ length: 10_000 }, (_, index) => (index % 2 ? 30 : 70)));
  assert.deepEqual(rowsToDraw(offsets, -400, 99, 0), [0, 1]);
  assert.deepEqual(rowsToDraw(offsets, 250_070, 250_200, 7), [7, 5001, 5002, 5003, 5004]);
  assert.deepEqual(rowsToDraw(offsets, 0, 10, 9999), [0, 9999]);
  assert.deepEqual(rowsToDraw(offsets, 900_000, 900_500, 9999), [9999]);
  assert.deepEqual(rowsToDraw(offsetsOf([]), 0, 500, 0), []);
});

test("a timeline weaves evidence into the states by time, whatever the zone", () => {
  const story = message(1, {
    timeline: [
      { at: "2026-01-02T12:00:01+02:00", state: "mid-turn" },
      { at: "2026-01-02T12:00:03+02:00", state: "received_and_started" },
    ],
    delivery: delivery("received_and_started", {
      evidence: [{ at: "2026-01-02T10:00:03Z", source: "transcript", detail: "user" }],
    }),
  });
  assert.deepEqual(
    timelineOf(story).map(({ name }) => name),
    ["mid turn", "transcript", "received and started"],
  );
});
