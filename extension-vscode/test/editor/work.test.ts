// Terminals, tasks and sending from the editor, on the demo agent.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Message, Pane } from "../../src/protocol.gen";
import { Editor } from "./harness/editor";
import { eventually, type Window } from "./harness/window";

let window: Window;
const editor = Editor.forTests(async () => {
  const git = (...args: string[]) => execFileSync("git", args, { cwd: editor.project });
  git("init", "--quiet", "--initial-branch=main");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Begin");
  editor.write(editor.config, '[holds]\nsettling = "100ms"\ntyping = "500ms"\n');
  editor.write(join(editor.project, "cart.json"), '{\n  "größe": 1\n  "tax": 2\n}\n');
  const env = { PATH: editor.folder("no-programs"), GREETING: "from ${workspaceFolderBasename}" };
  editor.write(join(editor.project, ".vscode/settings.json"), JSON.stringify({ "terminal.integrated.env.linux": env }));
  window = await editor.open();
});
const paneNamed = async (name: string) => (await editor.wilco<Pane[]>(["panes"])).find((pane) => pane.name === name);
const lastBody = async () => (await editor.wilco<Message[]>(["messages"]))[0]?.body ?? "";

editor.test("a missing program is named in one line", async () => {
  await window.titleAction("Agents", "New Agent");
  await window.pick("Codex");
  await window.toast(/codex.*PATH/i).waitFor();
  await window.command("Notifications: Clear All Notifications");
});

editor.test("a terminal profile starts an agent with a new terminal's environment", async () => {
  await window.command("Create New Terminal (With Profile)");
  await window.pick("Demo Agent (Wilco)");
  await window.terminal("Ask for anything").waitFor();
  await window.agent("demo-1", "idle").waitFor();
  const environment = readFileSync(`/proc/${(await paneNamed("demo-1"))?.pid ?? 0}/environ`, "utf8").split("\0");
  assert.ok(environment.includes("GREETING=from shop"));
  await window.command("Notifications: Clear All Notifications");
});

editor.test("the selection, a file reference and the problems go to an agent", async () => {
  await window.openFile("cart.json");
  await window.page.locator(".squiggly-error").waitFor();
  await window.page.keyboard.press("ArrowDown");
  await window.page.keyboard.press("Shift+ArrowDown");
  await window.command("Wilco: Send Selection to Agent…");
  await window.answer("Send the selection to demo-1", "Mend this, and take 1s");
  await window.message("Mend this").waitFor();
  assert.equal(await lastBody(), 'Mend this, and take 1s\n\ncart.json:2\n```json\n  "größe": 1\n```');

  await window.command("Wilco: Send File Reference to Agent…");
  await window.answer("Send a file reference", "take 1s");
  await eventually(async () => assert.equal(await lastBody(), "take 1s\n\ncart.json:2"));
  await window.command("Wilco: Send Problems to Agent…");
  await window.answer("Send 1 problem", "take 1s");
  await eventually(async () => assert.match(await lastBody(), /^take 1s\n\ncart\.json:3:3: error: Expected comma/));
});

editor.test("a task stays open when its turn ends, until it is updated", async () => {
  await window.titleAction("Tasks", "New Task…");
  await window.pick("demo-1");
  await window.answer("New Task for demo-1", "take 1s");
  await window.task("take 1s", "pending · demo-1: turn ended").waitFor();
  await window.task("turn ended, task still open").waitFor();

  await window.inline(window.task("take 1s"), "Set Task State");
  await window.pick("done");
  await window.task("take 1s", "done · demo-1").click();
  await window.task("created, assigned to demo-1").waitFor();
  assert.equal(await window.task("turn ended, task still open").count(), 0);
});

editor.test("an agent starts in a new worktree, and its tab follows a rename", async () => {
  await window.titleAction("Agents", "New Agent in Worktree…");
  await window.pick("Demo");
  await window.pick("New Worktree…");
  await window.answer("New Worktree", "tax");
  await window.agent("demo-2", "idle · shop-tax").waitFor();
  assert.equal((await paneNamed("demo-2"))?.cwd, `${editor.project}-tax`);

  await editor.wilco(["rename", "demo-2", "taxer"]);
  await window.tab("taxer").waitFor();
  await window.tab("demo-2").waitFor({ state: "hidden" });
});

editor.test("a reload puts a tab back in the editor area, and closes nothing", async () => {
  await window.agent("demo-1").click();
  await window.terminal("pretended").waitFor();
  await window.command("Terminal: Move Terminal into Editor Area");
  const inEditor = window.page.locator(".part.editor .xterm-rows", { hasText: "pretended" });
  await inEditor.waitFor();
  await window.agent("taxer").click();
  await window.type("take 600s\n");
  await window.agent("taxer", "working").waitFor();

  await window.reload();
  await inEditor.waitFor();
  await window.terminal("take 600s").waitFor();
});

editor.test("killing a tab closes an idle agent, and only detaches a working one", async () => {
  await window.agent("taxer", "working").click();
  await window.command("Terminal: Kill the Active Terminal Instance");
  await window.status("taxer goes on").waitFor();
  await window.agent("taxer", "working").click();
  await window.terminal("take 600s").waitFor();

  await window.page
    .locator(".part.editor")
    .getByRole("tab", { name: /^demo-1/ })
    .click({ button: "middle" });
  await window.agent("demo-1").waitFor({ state: "hidden" });
  assert.equal(await paneNamed("demo-1"), undefined);
});
