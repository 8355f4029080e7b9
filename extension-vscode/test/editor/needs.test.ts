// A person deals with six real agents from a narrow sidebar, over a short panel. The stub model and the disk are the judges.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Pane } from "../../src/protocol.gen";
import { write } from "./harness/editor";
import { editor, Story } from "./harness/story";
import { boxOf, eventually, type Window } from "./harness/window";

const AGENTS = ["Claude", "Codex", "OpenCode", "Copilot", "Gemini", "Qwen"];

let window: Window;
const story = new Story("six agents from the sidebar", async () => {
  editor.trustInCodex(story.project);
  window = await story.open();
  await window.page.setViewportSize({ width: 1280, height: 690 });
  await window.showSidebar();
  await window.narrowSidebar(170);
});
const nameOf = (agent: string) => `${agent.toLowerCase()}-1`;
const made = (file: string) => existsSync(join(story.project, file));
const heard = (text: string) => eventually(async () => assert.ok((await editor.heard(text)) > 0, text));
const button = (card: string, name: string) => window.card(card).getByRole("button", { name, exact: true });
const paneNamed = async (name: string) => (await story.wilco<Pane[]>("panes")).find((pane) => pane.name === name);

/** Sends a word to an agent, and has its model answer so. */
async function play(agent: string, word: string, reply: object): Promise<void> {
  await editor.model("PUT", `/gates/${word}`);
  await story.wilco("send", agent, word);
  await heard(word);
  await editor.model("DELETE", `/gates/${word}`, reply);
}

const asksToTouch = (agent: string, file: string) =>
  play(agent, `for-${file}`, { Call: { Command: `touch ${file}`, Escalate: true } });

story.step("the offers of Gemini and Qwen to connect to the editor need the person", async () => {
  for (const agent of AGENTS) {
    await window.command("Wilco: New Agent");
    await window.pick(agent);
    await window.page.locator(".xterm textarea:focus").waitFor({ state: "attached" });
    await window.agent(nameOf(agent)).waitFor();
  }
  await window.status("2 need you").waitFor();
  assert.equal(await window.terminal().locator("> div").count(), 11);
  for (const name of ["gemini-1", "qwen-1"]) {
    await window.lookAway();
    await button(name, "Answer in Terminal").click();
    await window.terminal("ask again").waitFor();
    // Gemini follows it with an offer to set keys up.
    await eventually(async () => {
      if ((await paneNamed(name))?.prompt) await window.page.keyboard.press("2");
      await window.agent(name, "idle").waitFor({ timeout: 2000 });
      assert.equal((await paneNamed(name))?.activity, "idle");
    });
    await window.page.keyboard.press("Control+u");
  }
  await window.lookAway();
  for (const agent of AGENTS) await window.agent(nameOf(agent), "idle").waitFor();
  await window.needs.getByText("Nothing needs you").waitFor();
});

story.step("each one's command is on a card, oldest first, and one click lets it run", async () => {
  const names = AGENTS.map(nameOf);
  for (const name of names) {
    await asksToTouch(name, `${name}.txt`);
    await button(`touch ${name}.txt`, "Allow").waitFor();
  }
  assert.deepEqual(await window.card().locator("header bdi").allInnerTexts(), names);
  await window.status("6 need you").waitFor();
  await story.photograph("cards");
  for (const name of names) {
    assert.equal(made(`${name}.txt`), false);
    await button(name, "Allow").click();
    await eventually(() => Promise.resolve(assert.ok(made(`${name}.txt`), name)));
    await window.lookAway();
  }
  await window.count.waitFor({ state: "hidden" });
});

story.step("a click that was meant for one prompt never lands on the next", async () => {
  await asksToTouch("claude-1", "first");
  const allow = button("touch first", "Allow");
  await allow.click({ trial: true });
  await allow.hover();
  const place = await boxOf(allow);
  await asksToTouch("codex-1", "second");
  await button("touch second", "Allow").and(window.needs.locator("[aria-disabled=false]")).waitFor();
  await story.wilco("answer", (await paneNamed("claude-1"))?.prompt?.id ?? "", "deny");

  const over = window.needs.locator(".card.stale", { hasText: "No longer waiting" });
  assert.deepEqual(await boxOf(over.getByRole("button", { name: "Allow", exact: true })), place);
  await window.page.mouse.click(place.x + place.width / 2, place.y + place.height / 2);
  await over.getByRole("button", { name: "Next" }).click();
  await over.waitFor({ state: "detached" });
  await button("touch second", "Deny").click();
  await window.count.waitFor({ state: "hidden" });
  assert.deepEqual([made("first"), made("second")], [false, false]);
  await window.lookAway();
});

story.step("questions are read in the short panel, and answered by a key or in words", async () => {
  await story.wilco("send", "claude-1", "ASK");
  await window.card("claude-1").getByText("Which colour?").waitFor();
  await story.wilco("send", "opencode-1", "ASK");
  await window.card("opencode-1").getByText("Which colour?").waitFor();

  await window.goTo(window.agent("codex-1"));
  await window.page.keyboard.press("Control+Alt+j");
  const focused = (name: string) => window.card(name).and(window.needs.locator(":focus:has([aria-disabled=false])"));
  await focused("claude-1").waitFor();
  await window.page.keyboard.press("2");
  await heard("Blue");
  await focused("opencode-1").waitFor();
  await window.card("opencode-1").getByLabel("Or type an answer").fill("Türkis");
  await window.page.keyboard.press("Enter");
  await heard("Türkis");
});

story.step("a long diff opens in the editor, and a denial takes its reason", async () => {
  const lines = Array.from({ length: 40 }, (_, index) => `line ${index + 1}.`);
  await play("claude-1", "rewrite", { Call: { File: join(story.project, "notes.txt"), New: `${lines.join("\n")}\n` } });
  await window
    .card("notes.txt")
    .getByRole("button", { name: /^Open all/ })
    .click();
  await window.page.locator(".monaco-editor[data-uri*='asks.diff']", { hasText: "+line" }).waitFor();
  await story.photograph("diff");
  const reason = window.card("notes.txt").getByLabel("Or deny with a reason");
  await button("notes.txt", "Deny").click({ trial: true });
  await reason.fill("Use a table");
  await reason.press("Enter");
  await heard("Use a table");
  assert.equal(made("notes.txt"), false);
  await window.lookAway();
});

story.step("a failed turn shows the agent's own words, and needs the person until it is dismissed", async () => {
  await window.goTo(window.agent("claude-1", "idle"));
  await window.terminal("stub reply").waitFor();
  await window.type("ERR400\n");
  await window.agent("claude-1", /failed: .*stub error 400/).waitFor();
  await window.status("1 needs you").waitFor();
  await story.photograph("failed");
  await button("stub error 400", "Dismiss").click();
  await window.count.waitFor({ state: "hidden" });
});

story.step("Claude draws no dark bars in a light theme", async () => {
  const fills = await window
    .terminal("ERR400")
    .locator("span", { hasText: "ERR400" })
    .evaluateAll((spans) => spans.map((span) => getComputedStyle(span).backgroundColor));
  assert.ok(fills.length > 0);
  for (const fill of fills) assert.ok(Number(/\d+/.exec(fill)?.[0]) > 200, fill);
});

story.step("a turn that ends out of sight is marked, and one that the person watches is not", async () => {
  await window.type("");
  await story.wilco("send", "claude-1", "in sight", "--wait", "ended");
  write(join(story.project, "src/cart.ts"), "one\ntwo\nthree\n");
  const text =
    "\n\nThe **walnut** is in `src/cart.ts:3`. <img src=x> ![x](http://127.0.0.1:1/x.png) [Quit](command:workbench.action.quit)";
  await play("codex-1", "report", { Text: text });
  await window.agent("codex-1", "new reply").waitFor();
  assert.equal((await paneNamed("claude-1"))?.unseen, undefined);
});

story.step("a reply is found, read as Markdown, copied and opened, and its paths open at their line", async () => {
  await window.panel.getByLabel("Search messages").fill("WALNUT");
  const row = window.message("report").and(window.panel.locator("[aria-setsize='1']"));
  await row.press("Enter");
  await row.locator(".reply strong", { hasText: "walnut" }).waitFor();
  await window.agent("codex-1", "new reply").waitFor({ state: "hidden" });
  assert.equal(await row.locator("img, [href^=command], [data-file^=command]").count(), 0);

  await row.getByRole("link", { name: "src/cart.ts:3" }).click();
  await window.status("Ln 3, Col 1").waitFor();
  await row.getByRole("button", { name: "Copy Reply" }).click();
  await window.status("Copied").waitFor();
  assert.match(await window.page.evaluate(() => navigator.clipboard.readText()), /The \*\*walnut\*\* is in/);
  await row.getByRole("button", { name: "Open Reply in Editor" }).click();
  await window.page
    .locator(".monaco-editor[data-uri$='.md'], .monaco-editor[data-uri*='.md?']", { hasText: "walnut" })
    .waitFor();
});
