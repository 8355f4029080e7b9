import assert from "node:assert/strict";
import { test } from "node:test";
import { cardOf, linesOf } from "../../src/model/cards";
import { needsOf } from "../../src/model/needs";
import { type Slot, slotsFor } from "../../src/model/slots";
import type { Pane } from "../../src/protocol.gen";
import { asker, AT, connectedStore, pane } from "./fixtures";

const cardsOf = (...panes: Pane[]) => needsOf(connectedStore(panes)).map(cardOf);
const drawn = (slots: Slot[]) => slots.map(({ card, stale }) => (stale ? `(${card.agent})` : card.agent)).join(" ");

test("under the pointer no card moves or changes, and a new one goes last however old it is", () => {
  const before = slotsFor(cardsOf(asker("a", 1), asker("b", 2)), [], false);
  const now = cardsOf(asker("old", 0), asker("b", 2), asker("a", 3, { id: "next", text: "rm -r ." }));
  const held = slotsFor(now, before, true);
  assert.equal(drawn(held), "(a) b old a");
  assert.deepEqual([held[0]?.card, held[1]?.card], [before[0]?.card, before[1]?.card]);
  assert.equal(drawn(slotsFor(now, held, false)), "old b a");
});

test("a prompt that has lost its options keeps its shape, with dead buttons", () => {
  const before = slotsFor(cardsOf(asker("a")), [], false);
  assert.deepEqual(slotsFor(cardsOf(asker("a", 0, { options: [] })), before, true), [{ ...before[0], stale: true }]);
});

test("a dialog whose options come an instant late leaves no dead card", () => {
  const before = slotsFor(cardsOf(asker("a", 0, { id: "bare", options: [] })), [], false);
  assert.equal(drawn(slotsFor(cardsOf(asker("a")), before, true)), "a");
});

test("an agent that died has its last words and Resume", () => {
  const [card] = cardsOf(pane("a", { activity: "exited", error: "No such flag", needsSince: AT }));
  assert.deepEqual([card?.text, card?.buttons[0]?.action], ["No such flag", "restart"]);
});

test("a command that is dressed as a diff loses no line", () => {
  const drawnOf = (title: string, text: string) => cardsOf(asker("a", 0, { title, text })).flatMap(linesOf);
  assert.deepEqual(drawnOf("Edit /a.ts", "--- /a.ts\n+++ /a.ts\n@@\n-one\n+two\n"), ["-one", "+two"]);
  assert.deepEqual(drawnOf("Run a command", "--- x; rm a\nrm b\n@@\n+two"), ["--- x; rm a", "rm b", "@@", "+two"]);
});
