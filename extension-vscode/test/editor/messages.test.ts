// The Messages panel, on the demo agent.
import assert from "node:assert/strict";
import { EMPTY_BOARD } from "../../src/model/board";
import type { ToPanel } from "../../src/model/panel";
import type { Message, Pane } from "../../src/protocol.gen";
import { message } from "../unit/fixtures";
import { editor, Story } from "./harness/story";
import type { Window } from "./harness/window";

let window: Window;
const story = new Story("the Messages panel", async () => {
  editor.configure('[holds]\nsettling = "100ms"\n');
  await story.wilco("spawn", "demo", "--name", "builder", "--", "--turn", "200ms");
  window = await story.open();
  await window.showSidebar();
  await window.agent("builder", "idle").waitFor();
  await window.terminal("Ask for anything").waitFor();
});
const builder = async () => (await story.wilco<[Pane]>("panes"))[0];
const button = (text: string, name: string) => window.message(text).getByRole("button", { name, exact: true });

story.step("an empty message is refused in one line", async () => {
  await window.panel.getByRole("button", { name: "Send" }).click();
  await window.panel.getByRole("alert").getByText(/empty/).waitFor();
});

story.step("while paused a message is held and can be withdrawn; Resume lets the rest go in", async () => {
  await window.titleAction("Messages", "Pause Delivery");
  await window.status("paused").waitFor();
  await window.send("builder", "regretted");
  await window.send("builder", "wanted");
  const place = window.message("wanted", "held: paused").getByText("1 ahead", { exact: true });
  await place.waitFor();

  await button("regretted", "Withdraw").click();
  await window.message("regretted", "withdrawn").waitFor();
  await place.waitFor({ state: "detached" });
  await button("regretted", "Resend").waitFor();
  await window.panel.locator(".banner", { hasText: "paused" }).getByRole("button", { name: "Resume" }).click();
  await window.message("wanted", "turn ended").waitFor();
  assert.equal(await button("wanted", "Withdraw").count(), 0);
  await window.terminal("wanted").waitFor();
  assert.doesNotMatch(await window.screen(), /regretted/);
});

story.step("typing comes and goes as keys go into the terminal", async () => {
  await window.type("my own words");
  await window.agent("builder", "typing").waitFor();
  await window.send("builder", "patient");
  await window.message("patient", "held: typing").waitFor();

  await window.type("");
  await window.page.keyboard.press("Control+u");
  await window.message("patient", "turn ended").waitFor();
  await window.agent("builder", "typing").waitFor({ state: "hidden" });
});

story.step("a bad settings file is shown at its line until it is mended", async () => {
  editor.configure('[holds]\nsettling = "soon"\n');
  await window.toast("config.toml, line 2").getByRole("button", { name: "Open File" }).click();
  await window.page.locator(".squiggly-error").waitFor();
  const banner = window.panel.getByRole("alert").getByText("config.toml, line 2");
  await banner.waitFor();
  editor.configure('[holds]\nsettling = "100ms"\ntyping = "500ms"\nabandoned_draft = "1s"\n');
  await banner.waitFor({ state: "hidden" });
});

story.step("an abandoned draft is set aside, copied and restored", async () => {
  await window.type("half a thought");
  await window.agent("builder", "needs Enter").waitFor();
  await window.send("builder", "around");
  await button("around", "Set Draft Aside").click();
  await window.message("around", "turn ended").waitFor();
  assert.equal(await window.toast("needs Enter").count(), 0);

  await window.inline(window.agent("Draft set aside"), "Copy Draft");
  await window.status("The draft is copied").waitFor();
  assert.equal(await window.page.evaluate(() => navigator.clipboard.readText()), "half a thought");
  await window.terminal("half a thought").waitFor({ state: "hidden" });
  await window.inline(window.agent("Draft set aside"), "Restore Draft");
  await window.terminal("half a thought").waitFor();
  await window.type("");
  await window.page.keyboard.press("Control+u");
});

story.step("a body stays text in the panel and in the toast, whose Submit works", async () => {
  const body = "<img src=x> [Quit](command:workbench.action.quit) $(bug)";
  await story.wilco("send", "builder", body, "--no-submit");
  const row = window.message(body, "needs Enter");
  await row.waitFor();
  assert.equal(await row.locator("img, a").count(), 0);
  const toast = window.toast("command:workbench.action.quit");
  await toast.waitFor();
  assert.equal(await toast.locator(".notification-list-item-message a").count(), 0);

  await window.page.keyboard.press("Control+Alt+j");
  await window.card(body).and(window.needs.locator(":focus:not(:has(img, a))")).waitFor();
  await toast.getByRole("button", { name: "Submit" }).click();
  await window.message(body, "turn ended").waitFor();
});

story.step("the keyboard opens a row's timeline, and a reply joins its thread", async () => {
  await window.panel.getByLabel("Search messages").fill("PATIENT");
  const row = window.message("patient");
  await window.panel.locator("article[aria-setsize='1']").press("Enter");
  await row.getByRole("listitem").getByText("typing", { exact: true }).waitFor();
  for (const key of ["Tab", "Tab", "Enter"]) await window.page.keyboard.press(key);
  await window.panel.getByPlaceholder("Reply to builder").waitFor();
  await window.panel.getByLabel("Search messages").fill("");
  await window.send("builder", "and another thing");
  await window.message("another thing", "turn ended").waitFor();
  await row.and(window.panel.locator(".earlier[aria-posinset='2']")).waitFor();
});

story.step("Clear Finished empties the list", async () => {
  await window.titleAction("Messages", "Clear Finished Messages");
  await window.panel.getByText("No messages yet").waitFor();
});

story.step("an agent's message needs the person until they answer it or mark it as read", async () => {
  for (const body of ["Shall I ship it?", "The tests pass."])
    await editor.wilcoAs(await builder(), "send", "user", body);
  await window.status("2 need you").waitFor();
  await window.count.getByText("2").waitFor();
  await window.agent("builder", "2 unread").waitFor();
  const buttons = await window.message("tests pass", "unread").locator(".actions button").allInnerTexts();
  assert.deepEqual(buttons, ["Reply", "Mark as Read"]);
  await story.photograph("inbox");

  await window.card("Shall I ship it?").getByRole("button", { name: "Reply" }).click();
  await window.answer("Reply to builder", "Ship it");
  await window.message("Shall I ship it?", /^read/).waitFor();
  const [answer, , question] = await story.wilco<Message[]>("messages");
  assert.deepEqual([answer?.to, answer?.body, answer?.replyTo], ["builder", "Ship it", question?.id]);
  await button("tests pass", "Mark as Read").click();
  await window.message("tests pass", /^read/).waitFor();
  await window.count.waitFor({ state: "hidden" });
});

story.step("a turn counts as seen while its terminal has the keyboard, though no key is pressed", async () => {
  await window.type("");
  await story.wilco("send", "builder", "watched", "--wait", "ended");
  assert.equal((await builder()).unseen, undefined);
  await window.panel.getByLabel("Search messages").click();
  await story.wilco("send", "builder", "unwatched", "--wait", "ended");
  await window.agent("builder", "new reply").waitFor();
});

story.step("a search finds what is no longer listed, and its row works", async () => {
  await window.panel.getByLabel("Search messages").fill("regret");
  await window.message("regretted", "withdrawn").hover();
  await button("regretted", "Copy Text").click();
  await window.status("Copied").waitFor();
  assert.equal(await window.page.evaluate(() => navigator.clipboard.readText()), "regretted");
  await window.panel.getByLabel("Search messages").fill("");
  await window.message("regretted").waitFor({ state: "detached" });
});

story.step("of 10,000 rows a few are drawn, any can be reached, and new ones do not move the view", async () => {
  const surroundings = { ...EMPTY_BOARD.surroundings, status: { kind: "connected", version: "" } as const };
  const add = (first: number, count: number) => {
    const changed = Array.from({ length: count }, (_, index) => message(first + index, { hold: "behind" }));
    const update: ToPanel = { type: "update", surroundings, reset: first === 1, changed, cleared: [] };
    return window.panel.locator("body").evaluate((_, json) => {
      dispatchEvent(new MessageEvent("message", { data: JSON.parse(json) as unknown }));
    }, JSON.stringify(update));
  };
  const focused = (id: string) => window.panel.locator(`article[data-id='${id}']:focus`);

  await add(1, 10_000);
  await window.panel.locator("article[data-id='m10000']").press("End");
  await focused("m1").press("ArrowUp");
  await focused("m2").waitFor();
  assert.ok((await window.panel.locator("article").count()) < 40);

  const before = await focused("m2").boundingBox();
  await add(10_001, 3);
  await window.panel.locator("article[aria-setsize='10003']").first().waitFor();
  assert.deepEqual(await focused("m2").boundingBox(), before);
  await focused("m2").press("Home");
  await focused("m10003").waitFor();
});
