// An editor that is started in a shell pane has that pane's token and session, and is the person all the same.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Message, Task } from "../../src/protocol.gen";
import { write } from "./harness/editor";
import { editor, Story } from "./harness/story";
import type { Window } from "./harness/window";

const PROMPT = "take 1ms <img src=x> [Quit](command:workbench.action.quit) https://example.com/";

function writeTeam(builder: string): void {
  const lead = `[agents.lead]\nagent = "demo"\nargs = ["--turn", "1s"]\nprompt = "${PROMPT}\\u200b"\n`;
  write(join(story.project, "wilco.toml"), `${lead}[agents.builder]\nagent = "${builder}"\n`);
}

let window: Window;
const story = new Story("an editor that is opened from a shell pane", async () => {
  writeTeam("nonesuch");
  window = await story.open(story.project, await editor.startInPane(story.folder("first")));
  await window.showSidebar();
});

const startTeam = () => window.titleAction("Agents", "Start Team");

story.step("a mistake in the team's file is shown at its line", async () => {
  await startTeam();
  await window.toast(/wilco\.toml, line 6.*nonesuch/).waitFor();
  await window.status("Ln 6, Col 1").waitFor();
  await window.page.locator(".squiggly-error").waitFor();
  await story.photograph("mistake");
});

story.step("a new file is shown as text, and only what was shown can start", async () => {
  writeTeam("demo");
  await startTeam();
  const plan = await window.plan();
  await plan.getByText(`${PROMPT}<U+200B>`, { exact: true }).waitFor();
  await plan.getByText('"--turn" "1s"').waitFor();
  assert.equal(await plan.locator("a, img").count(), 0);
  await story.photograph("plan");

  appendFileSync(join(story.project, "wilco.toml"), 'args = ["--turn", "2s"]\n');
  await plan.getByRole("button", { name: "Trust and Start" }).click();
  await window.toast("has changed since it was shown").waitFor();
  assert.deepEqual(await story.wilco("panes"), []);
});

story.step("it starts the team, which no pane may, and each member gets a tab", async () => {
  await startTeam();
  await (await window.plan()).getByRole("button", { name: "Trust and Start" }).click();
  await window.tab("builder").waitFor();
  await window.terminal("example.com").waitFor();
});

story.step("a stopped member offers Resume, and a trusted team resumes with no question", async () => {
  await window.command("Wilco: Stop Team");
  await window.confirm("Stop Team");
  await window.tab("builder").waitFor({ state: "hidden" });
  await window.agent("lead", "stopped").click();
  await window.toast("lead was stopped").getByRole("button", { name: "Resume" }).waitFor();
  await story.photograph("stopped");

  await window.command("Wilco: Start Team");
  await window.tab("builder").waitFor();
  await window.terminal("example.com").waitFor();
  assert.equal((await story.wilco<Message[]>("messages")).length, 1);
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
