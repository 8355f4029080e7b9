import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Search } from "../../src/client/search";
import type { MessagePage, SearchParams } from "../../src/protocol.gen";
import { message } from "./fixtures";

function setUp(t: TestContext) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const asked: { params: SearchParams; answer: (page: MessagePage | Promise<MessagePage>) => void }[] = [];
  const told: string[] = [];
  const search = new Search(
    (params) => new Promise((answer) => asked.push({ params, answer })),
    ({ words, messages, failure }) => told.push(`${words}: ${failure ?? messages.map(({ id }) => id).join()}`),
  );
  const type = (...texts: string[]) => {
    for (const words of texts) search.lookFor(words);
    t.mock.timers.runAll();
  };
  const answer = (index: number, page: MessagePage | Promise<MessagePage>) => {
    asked[index]?.answer(page);
    return setImmediate();
  };
  return { search, asked, told, type, answer };
}

test("a burst of keys asks once, and an empty box asks nothing", (t) => {
  const { asked, type } = setUp(t);
  type("w", "wa", "wal");
  type("waln", "");
  assert.deepEqual(
    asked.map(({ params }) => params.words),
    ["wal"],
  );
});

test("an answer that comes after newer words is dropped", async (t) => {
  const { told, type, answer } = setUp(t);
  type("wal");
  type("walnut");
  await answer(1, { messages: [message(2)] });
  await answer(0, { messages: [message(1)] });
  assert.deepEqual(told, ["walnut: m2"]);
});

test("older matches are added once, however often they are asked for", async (t) => {
  const { search, asked, told, type, answer } = setUp(t);
  type("walnut");
  await answer(0, { messages: [message(9)], next: 9 });
  void search.more();
  void search.more();
  for (const index of [1, 2]) await answer(index, { messages: [message(3)] });
  assert.equal(asked[1]?.params.before, 9);
  assert.deepEqual(told, ["walnut: m9", "walnut: m9,m3"]);
});

test("a search that is refused says why", async (t) => {
  const { told, type, answer } = setUp(t);
  type("?");
  await answer(0, Promise.reject(new Error("It needs a letter.")));
  assert.deepEqual(told, ["?: It needs a letter."]);
});
