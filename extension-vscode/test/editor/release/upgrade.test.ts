// The first release's extension, with its servers running, is updated to this one. `npm run release-check` runs this.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../../package.json";
import type { Draft, InitializeResult, Message, Task } from "../../../src/protocol.gen";
import { editor, Story } from "../harness/story";
import { eventually, type Window } from "../harness/window";

/** An entry in the stub model's log. */
interface Request {
  turn: boolean;
  prompts: string[] | null;
  resumes: boolean;
}

const { extensions, installer, vsix, firstVsix } = editor.setup;
assert.ok(firstVsix, "Run this with `npm run release-check`.");
const install = (file: string) => execFileSync(installer, ["--install-extension", file, "--force"]);

rmSync(extensions, { recursive: true });
install(firstVsix);
const firstProgram = join(
  extensions,
  readdirSync(extensions).find((name) => name.includes("wilco")) ?? "",
  "bin/wilco",
);
const asFirst = <T>(folder: string, ...args: string[]) => editor.wilco<T>(folder, args, firstProgram);

const serverOf = async (folder: string) => (await editor.wilco<InitializeResult>(folder, ["server", "status"])).version;

/** What no upgrade may change. Wilco may add a notice that a task's agent has ended, which is true until it is resumed. */
async function history(folder: string) {
  const messages = (await editor.wilco<Message[]>(folder, ["messages"])).filter(({ notice }) => !notice);
  const tasks = await editor.wilco<Task[]>(folder, ["task", "list"]);
  return {
    messages: messages.map(({ id, from, to, body, createdAt }) => ({ id, from, to, body, createdAt })),
    tasks: tasks.map(({ id, title, state, assignee, history }) => ({ id, title, state, assignee, history })),
  };
}
type History = Awaited<ReturnType<typeof history>>;

let shop: Window;
let before: { shop: History; blog: History };
const story = new Story("an update from the first release", async () => {
  shop = await story.open();
  await shop.icon.click();
  await eventually(async () => assert.equal(await serverOf(story.project), "0.1.0"));
});
const blog = story.folder("blog");

story.step("the first release has a conversation, a task, a draft and a message behind it", async () => {
  await asFirst(story.project, "spawn", "claude", "--name", "builder");
  await asFirst(story.project, "send", "builder", "think of a walrus", "--wait", "ended");
  const task = await asFirst<Task>(story.project, "task", "create", "Paint the shed", "--assign", "builder");
  await asFirst(story.project, "status", task.message?.id ?? "", "--wait", "ended");
  await shop.goTo(shop.agent("builder", "idle"));
  await shop.type("half a thought");
  await shop.terminal("half a thought").waitFor();
  const held = await asFirst<Message>(story.project, "send", "builder", "think of a pelican");
  assert.equal(held.hold, "typing");

  await asFirst(blog, "spawn", "demo", "--name", "writer", "--", "--turn", "10ms");
  await asFirst(blog, "send", "writer", "think of a heron", "--wait", "ended");
  await asFirst(blog, "task", "create", "Write the post");
  await asFirst(blog, "close", "writer");

  before = { shop: await history(story.project), blog: await history(blog) };
  assert.deepEqual([before.shop.messages.length, before.shop.tasks.length], [3, 1]);
  await story.photograph("before");
});

story.step("after the update, a server with an agent is replaced only when the person agrees", async () => {
  install(vsix);
  await shop.reload();
  const restart = shop.toast("server is 0.1.0").getByRole("button", { name: "Restart Server" });
  await restart.waitFor();
  await shop.message("walrus", "turn ended").waitFor();
  assert.equal(await serverOf(story.project), "0.1.0");
  await story.photograph("offer");
  await restart.click();
  await shop.confirm("Restart Server");
  await eventually(async () => assert.equal(await serverOf(story.project), version));
});

story.step("the held message goes into the same conversation, and nothing is lost", async () => {
  await shop.message("pelican", "turn ended").waitFor();
  const requests = JSON.parse(await editor.model("GET", "/requests")) as Request[];
  const turn = requests.find(({ turn, prompts }) => turn && prompts?.some((text) => text.includes("pelican")));
  assert.equal(turn?.resumes, true, "the model got the earlier conversation with it");
  const heard = await Promise.all(["walrus", "pelican", "half a thought"].map((text) => editor.heard(text)));
  assert.deepEqual(heard, [1, 1, 0]);
  assert.deepEqual(await history(story.project), before.shop);
  assert.deepEqual(await story.wilco("inbox"), []);
  assert.equal((await story.wilco<Draft>("draft", "show", "builder")).text, "half a thought");
  await shop.task("Paint the shed").waitFor();
  await shop.terminal("pelican").waitFor();
  await story.photograph("after");

  await shop.command("Wilco: Restore Draft");
  await shop.pick("builder");
  await shop.terminal("half a thought").waitFor();
});

story.step("a server with no agent is replaced unasked", async () => {
  assert.equal(await serverOf(blog), "0.1.0");
  const window = await story.open(blog);
  await window.showSidebar();
  await eventually(async () => assert.equal(await serverOf(blog), version));
  await window.message("heron", "turn ended").waitFor();
  assert.deepEqual(await history(blog), before.blog);
});
