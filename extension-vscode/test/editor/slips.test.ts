// Slips of the hand and stale buttons, on the demo agent. Each does no harm, or can be undone.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import type { Message, Pane } from "../../src/protocol.gen";
import { editor, Story } from "./harness/story";
import { eventually, type Window } from "./harness/window";

let window: Window;
const spawn = (name: string, ...flags: string[]) =>
  story.wilco("spawn", "demo", "--name", name, ...flags, "--", "--turn", "100ms");
const story = new Story("slips", async () => {
  editor.configure('[holds]\nsettling = "100ms"\n');
  for (const name of ["ant", "bee", "cat"]) await spawn(name);
  window = await story.open();
  await window.showSidebar();
  await window.agent("cat", "idle").waitFor();
  await window.terminal("Ask for anything").waitFor();
});
const panes = () => story.wilco<Pane[]>("panes");
const hasLayout = (shown: Window, layout: object) =>
  eventually(async () => assert.deepEqual(await shown.layout(), layout));

story.step("a tab under a maximised panel sets no size", async () => {
  await window.goTo(window.agent("bee"));
  await window.command("Terminal: Move Terminal into Editor Area");
  const rowsOf = async (name: string) => (await story.wilco<{ text: string }>("read", name)).text.split("\n").length;
  await eventually(async () => assert.ok((await rowsOf("bee")) > 20));
  const before = await rowsOf("bee");
  await window.goTo(window.agent("ant"));
  await window.command("View: Toggle Maximized Panel");
  await eventually(async () => assert.ok((await rowsOf("ant")) > 40));
  await window.page.locator(".part.editor .xterm-rows > div:nth-child(4)").waitFor({ state: "detached" });
  await story.wilco("send", "bee", "still there?", "--wait", "ended");
  assert.equal(await rowsOf("bee"), before);
  await window.command("View: Toggle Maximized Panel");
});

story.step("a reload in the middle of another moves nothing, and a second browser tab takes nothing away", async () => {
  const layout = { editor: ["bee"], panel: ["ant", "cat"] };
  await hasLayout(window, layout);
  await window.page.reload();
  await window.page.locator(".part.editor .tab").waitFor();
  await window.reload();
  await hasLayout(window, layout);

  const second = await story.open();
  await second.showSidebar();
  await hasLayout(second, layout);
  await story.wilco("send", "ant", "seen twice");
  for (const each of [second, window]) await each.terminal("seen twice").waitFor();
  await hasLayout(window, layout);
  await second.page.close();
});

story.step("the send box follows its agent through a rename", async () => {
  await window.panel.getByLabel("To", { exact: true }).selectOption("cat");
  await story.wilco("rename", "cat", "cow");
  await window.panel.getByPlaceholder("Message cow").waitFor();
  await window.panel.getByLabel("Message text").fill("for the third");
  await story.wilco("rename", "cow", "cat");
  await window.panel.getByPlaceholder("Message cat").press("Enter");
  await window.message("for the third", "turn ended").getByText("cat", { exact: true }).waitFor();
});

story.step("a double click on Withdraw only withdraws, and Resend works once", async () => {
  await story.wilco("pause");
  await window.send("ant", "twice over");
  const row = window.message("twice over", "withdrawn");
  const withdraw = window.message("twice over").getByRole("button", { name: "Withdraw" });
  await withdraw.click();
  await row.getByRole("button", { name: "Resend" }).hover();
  await window.page.mouse.down({ clickCount: 2 });
  await window.page.mouse.up({ clickCount: 2 });
  await window.send("bee", "after that");
  const copies = async () => (await story.wilco<Message[]>("messages")).filter(({ body }) => body === "twice over");
  assert.equal((await copies()).length, 1);

  await row.getByRole("button", { name: "Resend" }).click();
  await row.getByRole("button", { name: "Resend" }).waitFor({ state: "detached" });
  await story.wilco("resume");
  await window.message("twice over", "turn ended").waitFor();
  assert.equal((await copies()).length, 2);
});

story.step("a discarded message is calm, and its notification does nothing but say so", async () => {
  await story.wilco("send", "ant", "unwanted", "--no-submit");
  await window.card("unwanted").getByRole("button", { name: "Discard" }).click();
  await window.message("unwanted", "discarded").waitFor();
  await window.count.waitFor({ state: "hidden" });
  await window.toast("unwanted").getByRole("button", { name: "Submit" }).click();
  await window.toast("out of date").waitFor();
});

story.step("Clear Finished can be undone", async () => {
  await window.titleAction("Messages", "Clear Finished Messages");
  await window.panel.getByText("No messages yet").waitFor();
  await window.toast("finished messages").getByRole("button", { name: "Undo" }).click();
  await window.message("unwanted", "discarded").waitFor();
});

story.step("a message that was lost is cleared from its card, alone", async () => {
  await story.wilco("spawn", "demo", "--name", "sieve", "--", "--lose-prompts", "1");
  await story.wilco("send", "sieve", "into the void");
  await window.card("into the void").getByRole("button", { name: "Clear" }).click();
  await window.message("into the void").waitFor({ state: "detached" });
  await window.message("unwanted").waitFor();
  await story.wilco("close", "sieve");
});

story.step("a double click on Close closes one agent, and Resume brings it back with its conversation", async () => {
  await window.inline(window.agent("ant"), "Close Agent");
  // The second click comes in the frame in which the next row has moved up.
  await window.page.waitForFunction(() =>
    /^bee/.test(document.querySelector(".sidebar [role=treeitem]")?.textContent ?? ""),
  );
  await window.page.mouse.down({ clickCount: 2 });
  await window.page.mouse.up({ clickCount: 2 });
  await window.agent("ant", "closed").waitFor();
  await window.agent("Recently Closed").waitFor();
  await story.photograph("closed");

  await window.inline(window.agent("ant", "closed"), "Resume Agent");
  await window.terminal("twice over").waitFor();
  assert.deepEqual(
    (await panes()).map(({ name }) => name),
    ["ant", "bee", "cat"],
  );
});

story.step("an agent whose folder has gone is resumed in another", async () => {
  const folder = story.folder("feature");
  await spawn("dog", "--cwd", folder);
  await story.wilco("close", "dog");
  rmSync(folder, { recursive: true });
  await window.inline(window.agent("dog", "closed"), "Resume Agent");
  await window.page.getByPlaceholder(`The folder of dog is gone: ${folder}`).waitFor();
  await window.pick("shop");
  await window.agent("dog", "idle").waitFor();
  assert.equal((await panes()).at(-1)?.cwd, story.project);
});

story.step("a stop on purpose is calm, and an older Resume cuts no turn", async () => {
  await window.command("Notifications: Clear All Notifications");
  await story.wilco("server", "stop");
  await window.view("Agents").getByRole("button", { name: "Start Server" }).click();
  await window.agent("cat", "stopped").click();
  assert.equal(await window.status("lost").count(), 0);
  const resume = window.toast("cat was stopped").getByRole("button", { name: "Resume" });
  await resume.waitFor();

  await story.wilco("restart", "cat");
  await story.wilco("send", "cat", "take 600s", "--wait", "started");
  await window.agent("cat", "working").waitFor();
  const before = await panes();
  await resume.click();
  await window.toast("out of date").waitFor();
  assert.deepEqual(await panes(), before);
});
