// A day in one window, on the demo agent: trust, starting agents, sharing, tasks and tabs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { which } from "../../../scripts/tools.mjs";
import type { Message, Pane } from "../../src/protocol.gen";
import { write } from "./harness/editor";
import { editor, Story } from "./harness/story";
import { eventually, type Window } from "./harness/window";

let window: Window;
const git = (...args: string[]) => execFileSync("git", args, { cwd: story.project });
const story = new Story("a working day", async () => {
  git("init", "--quiet", "--initial-branch=main");
  write(join(story.project, "cart.json"), '"old"\n');
  git("add", "cart.json");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Begin");
  editor.configure('[holds]\nsettling = "100ms"\ntyping = "500ms"\n');
  editor.configure(
    'title = "Parrot"\n[launch]\nprogram = ["/bin/sh", "-c", "echo polly; read _"]\n',
    "profiles/parrot.toml",
  );
  write(join(story.project, "cart.json"), '{\n  "größe": 1\n  "tax": 2\n}\n');
  const onlyGit = story.folder("only-git");
  symlinkSync(which("git") ?? "", join(onlyGit, "git"));
  const env = { PATH: onlyGit, GREETING: "from ${workspaceFolderBasename}" };
  const settings = { "terminal.integrated.env.linux": env, "wilco.path": join(story.project, "not-wilco") };
  write(join(story.project, ".vscode/settings.json"), JSON.stringify(settings));
  editor.setSettings({
    "git.enabled": true,
    "diffEditor.useInlineViewWhenSpaceIsLimited": false,
    "security.workspace.trust.enabled": true,
    "security.workspace.trust.startupPrompt": "never",
  });
  window = await story.open();
});
const paneNamed = async (name: string) => (await story.wilco<Pane[]>("panes")).find((pane) => pane.name === name);
const lastBody = async () => (await story.wilco<Message[]>("messages"))[0]?.body ?? "";

story.step("Wilco waits until the folder is trusted, and ignores the program that the folder names", async () => {
  await window.status("Restricted Mode").click();
  const trust = window.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust/ });
  await trust.first().waitFor();
  assert.equal(await window.icon.count(), 0);
  await assert.rejects(story.wilco("server", "status"));

  await trust.first().click();
  await window.page.getByRole("button", { name: /^Close Modal/ }).click();
  await window.showSidebar();
});

story.step("the empty view offers a team once the folder has one", async () => {
  const offered = window.view("Agents").locator(".welcome-view").getByRole("button", { name: "Start Team" });
  await window.view("Agents").getByText("No agent is running").waitFor();
  assert.equal(await offered.count(), 0);
  write(join(story.project, "wilco.toml"), "");
  await offered.waitFor();
  await story.photograph("welcome");
});

story.step("a missing program is named in one line", async () => {
  await window.titleAction("Agents", "New Agent");
  await window.pick("Codex");
  await window.toast(/codex.*PATH/i).waitFor();
  await window.command("Notifications: Clear All Notifications");
});

story.step("a terminal profile starts an agent with a new terminal's environment", async () => {
  await window.command("Create New Terminal (With Profile)");
  await window.pick("Demo Agent (Wilco)");
  await window.terminal("Ask for anything").waitFor();
  await window.agent("demo-1", "idle").waitFor();
  const environment = readFileSync(`/proc/${(await paneNamed("demo-1"))?.pid ?? 0}/environ`, "utf8").split("\0");
  assert.ok(environment.includes("GREETING=from shop"));
  await window.command("Notifications: Clear All Notifications");
});

story.step("closing an agent keeps its draft", async () => {
  await story.wilco("spawn", "demo", "--name", "scribe");
  await window.goTo(window.agent("scribe", "idle"));
  await window.terminal("Ask for anything").waitFor();
  await window.type("half a thought");
  await window.agent("scribe", /typing|draft/).waitFor();
  await window.command("Wilco: Close Agent");
  await window.pick("scribe");
  await window.confirm("Close Agent");
  await window.toast("Your draft in scribe is saved").waitFor();
  await window.tab("scribe").waitFor({ state: "hidden" });
  assert.equal((await story.wilco<{ text: string }>("draft", "show", "scribe")).text, "half a thought");
  await window.command("Notifications: Clear All Notifications");
});

story.step("the selection, a file reference and the problems go to an agent", async () => {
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

story.step("lines that the file on disk does not have are said to be of another version", async () => {
  const sendsWith = async (note: string, version: RegExp) => {
    await window.page.keyboard.press("Control+Home");
    await window.page.keyboard.press("Shift+ArrowDown");
    await window.command("Wilco: Send Selection to Agent…");
    await window.answer("Send the selection", note);
    await eventually(async () => assert.match(await lastBody(), version));
  };
  await window.openFile("cart.json");
  await window.page.keyboard.press("Control+Home");
  await window.page.keyboard.press("Enter");
  await sendsWith("take 1ms", /cart\.json:1 \(lines of the unsaved text in the editor, not of the file on disk\)/);
  await window.command("File: Revert File");

  await window.command("Git: Open Changes");
  await window.page.locator(".editor.original .view-lines", { hasText: "old" }).click();
  await sendsWith("take 2ms", /cart\.json:1 \(lines of the version in git's index, not .*\n```json\n"old"/);
  await window.command("View: Close All Editors");
});

story.step("a task stays open when its turn ends, until it is updated", async () => {
  await window.view("Tasks").locator(".pane-header").click();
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

story.step("a task waits for another, warns when that fails, and goes out once it waits no more", async () => {
  await story.wilco("task", "create", "Design");
  await window.task("Design").waitFor();
  await window.command("Wilco: New Task After…");
  await window.toggle("Design");
  await window.pick("demo-1");
  await window.answer("New Task for demo-1 after t2", "take 3ms");
  await window.task("take 3ms", "pending · waits for t2 · demo-1").waitFor();

  await story.wilco("task", "update", "t2", "--state", "failed");
  await window.task("waits for a task that failed or was cancelled").waitFor();
  await window.task("waits for t2: Design", "failed").waitFor();
  await window.card("t3 (take 3ms) cannot start").getByRole("button", { name: "Mark as Read" }).waitFor();
  await story.photograph("waits");
  await window.command("Wilco: Set What Task Waits For…");
  await window.pick("take 3ms");
  await window.toggle("Design");
  await window.task("take 3ms", "pending · demo-1: turn ended").waitFor();
  await story.wilco("task", "update", "t3", "--state", "done");
});

story.step("an agent starts in a new worktree, and its tab follows a rename", async () => {
  await window.titleAction("Agents", "New Agent in Worktree…");
  await window.pick("Demo");
  await window.pick("New Worktree…");
  await window.answer("New Worktree", "sales tax");
  await window.page.locator(".quick-input-message", { hasText: "cannot be a branch's name" }).waitFor();
  await window.answer("New Worktree", "tax");
  await window.agent("demo-2", "idle · on tax in shop-tax").waitFor();
  assert.equal((await paneNamed("demo-2"))?.cwd, `${story.project}-tax`);

  await story.wilco("rename", "demo-2", "taxer");
  await window.tab("taxer").waitFor();
  await window.tab("demo-2").waitFor({ state: "hidden" });
});

story.step("a reload puts a tab back in the editor area, and closes nothing", async () => {
  await window.goTo(window.agent("demo-1"));
  await window.terminal("pretended").waitFor();
  await window.command("Terminal: Move Terminal into Editor Area");
  const inEditor = window.page.locator(".part.editor .xterm-rows", { hasText: "pretended" });
  await inEditor.waitFor();
  await window.goTo(window.agent("taxer"));
  await window.type("take 600s\n");
  await window.agent("taxer", "working").waitFor();

  await window.reload();
  await inEditor.waitFor();
  await window.terminal("take 600s").waitFor();
});

story.step("killing a tab closes an idle agent, and only detaches a working one", async () => {
  await window.goTo(window.agent("taxer", "working"));
  await window.command("Terminal: Kill the Active Terminal Instance");
  await window.status("taxer goes on").waitFor();
  await window.goTo(window.agent("taxer", "working"));
  await window.terminal("take 600s").waitFor();

  await window.page
    .locator(".part.editor")
    .getByRole("tab", { name: /^demo-1/ })
    .click({ button: "middle" });
  await window.agent("demo-1", "closed").waitFor();
  assert.equal(await paneNamed("demo-1"), undefined);
});

story.step("closing the last agent of a worktree offers to remove it, and the branch stays", async () => {
  await window.inline(window.agent("taxer"), "Close Agent");
  await window.confirm("Close Agent");
  const remove = window.toast("no uncommitted work in shop-tax").getByRole("button", { name: "Remove Worktree" });
  await remove.waitFor();
  await story.photograph("worktree");
  await remove.click();
  await window.status("shop-tax is removed").waitFor();
  assert.equal(existsSync(`${story.project}-tax`), false);
  assert.match(git("branch").toString(), /tax/);
  // The panel goes a moment after its last tab, and that moves the focus, which would close an open palette.
  await window.page.locator(".part.panel").waitFor({ state: "hidden" });
});

story.step("a person's own profile and any other program start from the editor", async () => {
  await window.command("Create New Terminal (With Profile)");
  await window.pick("Other Agent… (Wilco)");
  await window.pick("Parrot");
  await window.terminal("polly").waitFor();

  await window.titleAction("Agents", "New Agent");
  await window.pick("Another Program…");
  await window.answer("Start Another Program", "echo $((6 * 7)) ways; read _");
  await window.terminal("42 ways").waitFor();
  await window.agent("generic-1", "unknown").waitFor();
});
