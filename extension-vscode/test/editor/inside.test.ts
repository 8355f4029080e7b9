// An editor that is started in a shell pane has that pane's token and session, and is the person all the same.
import assert from "node:assert/strict";
import type { Task } from "../../src/protocol.gen";
import { editor, Story } from "./harness/story";
import type { Window } from "./harness/window";

let window: Window;
const story = new Story("an editor that is opened from a shell pane", async () => {
  window = await story.open(story.project, await editor.startInPane(story.folder("first")));
  await window.showSidebar();
});

story.step("its tabs attach, and its terminals are the person's", async () => {
  await window.titleAction("Agents", "New Agent");
  await window.pick("Demo");
  await window.agent("demo-1", "idle").waitFor();
  await window.send("demo-1", "think of an otter");
  await window.terminal("otter").waitFor();

  await window.command("Terminal: Split Terminal");
  await window.terminal(/[$#] /).waitFor();
  await window.page.locator(".part.panel .xterm textarea").last().focus();
  await window.page.keyboard.type("wilco task create Heron\n");
  await window.view("Tasks").locator(".pane-header").click();
  await window.task("Heron").waitFor();
  assert.equal((await story.wilco<Task>("task", "show", "t1")).creator, "user");
  await editor.wilco(story.folder("first"), ["server", "stop"]);
});
