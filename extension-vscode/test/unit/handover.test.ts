import assert from "node:assert/strict";
import { test } from "node:test";
import { Handover } from "../../src/terminals/handover";

const isOver = (wait: Promise<void>) =>
  Promise.race([wait.then(() => true), new Promise((resolve) => setImmediate(resolve, false))]);

test("a tree waits only during a handover, and then until the latest one is over, however it ends", async () => {
  const handover = new Handover();
  assert.equal(await isOver(handover.over()), true);

  const ends: (() => void)[] = [];
  handover.begin(new Promise<void>((resolve) => ends.push(resolve)));
  const waiting = handover.over();
  assert.equal(await isOver(waiting), false);

  handover.begin(new Promise((_, reject) => ends.push(() => reject(new Error("It has closed.")))));
  ends[0]?.();
  assert.equal(await isOver(waiting), false);
  ends[1]?.();
  assert.equal(await isOver(waiting), true);
});
