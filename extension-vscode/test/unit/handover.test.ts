import assert from "node:assert/strict";
import { test } from "node:test";
import { Handover, HANDOVER_MS } from "../../src/terminals/handover";

const isOver = (wait: Promise<void>) =>
  Promise.race([wait.then(() => true), new Promise((resolve) => setImmediate(resolve, false))]);

test("a tree waits only during a handover, and then until the latest one is over", async ({ mock: { timers } }) => {
  timers.enable({ apis: ["setTimeout"] });
  const handover = new Handover();
  assert.equal(await isOver(handover.over()), true);

  handover.begin();
  const waiting = handover.over();
  timers.tick(HANDOVER_MS - 1);
  assert.equal(await isOver(waiting), false);

  handover.begin();
  timers.tick(HANDOVER_MS - 1);
  assert.equal(await isOver(waiting), false);
  timers.tick(1);
  assert.equal(await isOver(waiting), true);
});
