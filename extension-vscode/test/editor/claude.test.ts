// The main job, on real Claude Code. The stub model is the judge of what was heard.
import assert from "node:assert/strict";
import type { Pane } from "../../src/protocol.gen";
import { editor, Story } from "./harness/story";
import { eventually, type Window } from "./harness/window";

let window: Window;
const story = new Story("the main job", async () => {
  window = await story.open();
  await window.showSidebar();
});
const heard = (text: string, times: number) => eventually(async () => assert.equal(await editor.heard(text), times));
/** Claude's rules follow the tab's width, and its hint about effort fades by itself. */
const lasting = (screen: string) => screen.replace(/─+/g, "─").replace(/^ .*\/effort$/m, "");

story.step("Claude Code starts from the sidebar, and its row follows what is typed", async () => {
  await window.view("Agents").getByRole("button", { name: "New Agent" }).last().click();
  await window.pick("Claude");
  await window.agent("claude-1", "idle").waitFor();
  await window.terminal("Claude Code").waitFor();
  await window.toast("Agents keep running when this window closes").waitFor();

  await editor.model("PUT", "/gates/walrus");
  await window.type("think of a walrus");
  await window.agent("claude-1", /typing|draft/).waitFor();
  await window.page.keyboard.press("Enter");
  await heard("walrus", 1);
  await window.agent("claude-1", "working").waitFor();
});

story.step("a message is queued behind the turn, then started, then its turn ends", async () => {
  await editor.model("PUT", "/gates/pelican");
  await window.send("claude-1", "think of a pelican");
  await window.message("pelican", "queued behind").waitFor();
  await window.agent("claude-1", "1 in its queue").waitFor();
  assert.equal(await editor.heard("pelican"), 0);

  await editor.model("DELETE", "/gates/walrus");
  await window.message("pelican", /^started/).waitFor();
  await heard("pelican", 1);
  await editor.model("DELETE", "/gates/pelican");
  await window.message("pelican", "turn ended").waitFor();
  await window.agent("claude-1", "idle").waitFor();
});

story.step("a stuck message is counted, toasted once, and goes in on Submit", async () => {
  await story.wilco("send", "claude-1", "think of a badger", "--no-submit");
  await window.message("badger", "needs Enter").waitFor();
  await window.status("1 needs you").waitFor();
  await window.count.getByText("1", { exact: true }).waitFor();
  await window.toast("badger").getByRole("button", { name: "Submit" }).waitFor();
  assert.equal(await window.toast("needs Enter").count(), 1);
  assert.equal(await editor.heard("badger"), 0);

  await window.message("badger").getByRole("button", { name: "Submit" }).click();
  await window.message("badger", "turn ended").waitFor();
  assert.equal(await editor.heard("badger"), 1);
  await window.status("Wilco: 1 agent").waitFor();
  await window.count.waitFor({ state: "hidden" });
});

story.step("a reload finds the same agent on the same screen, with its keyboard modes", async () => {
  await window.goTo(window.agent("claude-1", "idle"));
  await window.type("first line");
  await window.terminal("first line").waitFor();
  const [before] = await story.wilco<Pane[]>("panes");
  const screen = await window.screen();
  assert.match(screen, /stub reply/);

  await window.reload();
  await eventually(async () => {
    const shown = await window.screen();
    assert.equal(shown, (await story.wilco<{ text: string }>("read", "claude-1")).text.trimEnd());
    assert.equal(lasting(shown), lasting(screen));
  });
  const [after] = await story.wilco<Pane[]>("panes");
  assert.ok(before?.pid);
  assert.equal(after?.pid, before.pid);

  // Without the agent's keyboard mode, Shift+Enter would be Enter.
  await window.type("");
  await window.page.keyboard.press("Shift+Enter");
  await window.type("second line\n");
  await heard("first line\nsecond line", 1);
});
