// Two windows, with real Claude Code in the receiving one, through a freeze, a crash and an upgrade.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { createMessageConnection, ResponseError } from "vscode-jsonrpc/node";
import { Code, type InitializeResult, type Pane } from "../../src/protocol.gen";
import { editor, Story } from "./harness/story";
import { eventually, type Window } from "./harness/window";

/** An entry in the stub model's log. */
interface Request {
  turn: boolean;
  prompts: string[] | null;
  resumes: boolean;
}

type Server = Pick<InitializeResult, "pid" | "socket" | "version">;

let shop: Window;
let blog: Window;
const story = new Story("two windows", async () => {
  await story.wilco("spawn", "claude", "--name", "builder");
  shop = await story.open();
  await shop.showSidebar();
  blog = await story.open(story.folder("blog"));
  await blog.showSidebar();
});
const server = () => story.wilco<Server>("server", "status");
const agent = async () => (await story.wilco<Pane[]>("panes"))[0]?.pid;

/** The processes in the sandbox whose command lines match. */
function processes(command: RegExp): number[] {
  const commandOf = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc").flatMap((pid) => (/^\d+$/.test(pid) && command.test(commandOf(pid)) ? Number(pid) : []));
}

story.step("another window's agent is listed, and a message to it shows its true state", async () => {
  await blog.agent("shop", "other window").waitFor();
  await blog.agent("builder", "idle").waitFor();
  await editor.model("PUT", "/gates/otter");
  await blog.send("shop/builder", "think of an otter");
  await blog.message("otter", /^started/).waitFor();
  await shop
    .message("otter", /^started/)
    .getByText("you in blog")
    .waitFor();
  assert.equal(await shop.message("otter").getByRole("button", { name: "Reply", exact: true }).count(), 0);
  await blog.agent("builder", "working").waitFor();
  await editor.model("DELETE", "/gates/otter");
  await blog.message("otter", "turn ended").waitFor();
  assert.equal(await editor.heard("otter"), 1);
});

story.step("with the receiver frozen, a withdrawal waits, and ends in what really happened", async () => {
  await story.wilco("pause");
  await blog.send("shop/builder", "think of a heron");
  await shop.message("heron", "held: paused").waitFor();
  await blog
    .message("heron", "held: other window")
    .getByText(/paused.* A person has to act in that window/)
    .waitFor();
  assert.deepEqual(await blog.message("heron").locator(".actions button").allInnerTexts(), [
    "Open That Window",
    "Withdraw",
  ]);

  const { pid } = await server();
  process.kill(pid, "SIGSTOP");
  try {
    await blog.message("heron").getByRole("button", { name: "Withdraw" }).click();
    await blog.message("heron", "withdrawing").waitFor();
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await blog.message("heron", "withdrawn").waitFor();
  await shop.message("heron", "withdrawn").waitFor();
});

story.step("a server that hangs is said to, and a restart keeps the turn, the tab and the draft", async () => {
  await story.wilco("resume");
  await editor.model("PUT", "/gates/badger");
  await shop.send("builder", "think of a badger");
  await shop.message("badger", /^started/).waitFor();
  const before = await agent();
  await shop.type("half a");
  process.kill((await server()).pid, "SIGSTOP");
  await shop.status("server hangs").waitFor();
  await shop.panel.locator(".banner", { hasText: "does not answer" }).waitFor();
  await story.photograph("hung");
  await shop.view("Agents").getByRole("button", { name: "Restart Server" }).click();
  await shop.agent("builder", "typing").waitFor();

  // After a crash there is nothing to click.
  const crashed = (await server()).pid;
  process.kill(crashed, "SIGKILL");
  await shop.type(" thought");
  await shop.terminal("half a thought").waitFor();
  await eventually(async () => assert.notEqual((await server()).pid, crashed));
  await editor.model("DELETE", "/gates/badger");
  await shop.message("badger", "turn ended").waitFor();
  assert.equal(await agent(), before);
  await shop.page.keyboard.press("Control+u");
});

story.step("a server of an older release is replaced unasked, in the middle of a turn", async () => {
  await editor.model("PUT", "/gates/stoat");
  await shop.send("builder", "think of a stoat");
  await shop.message("stoat", /^started/).waitFor();
  const [before, { version }] = [await agent(), await server()];
  const older = await editor.wilco<Server>(story.project, ["server", "restart"], editor.setup.older);
  assert.notEqual(older.version, version);
  await eventually(async () => assert.equal((await server()).version, version));
  await editor.model("DELETE", "/gates/stoat");
  await shop.message("stoat", "turn ended").waitFor();
  assert.equal(await agent(), before);
});

story.step("a restart of the agent keeps its tab", async () => {
  const viewers = () => processes(/\0attach\0/);
  const before = viewers();
  await story.wilco("restart", "builder");
  await shop.agent("builder", "idle").waitFor();
  await shop.type("x");
  await shop.agent("builder", "typing").waitFor();
  await shop.page.keyboard.press("Backspace");
  assert.deepEqual([before.length, viewers()], [1, before]);
});

story.step("a killed holder's pane is lost, and Resume reopens the conversation and drains its queue", async () => {
  await story.wilco("pause");
  await blog.send("shop/builder", "think of a marten");
  await shop.message("marten", "held: paused").waitFor();
  for (const holder of processes(new RegExp(`\0hold\0${(await server()).socket}\0`))) process.kill(holder, "SIGKILL");
  await shop.agent("builder", "lost").waitFor();

  await shop.panel.locator(".banner", { hasText: "paused" }).getByRole("button", { name: "Resume" }).click();
  await shop.message("marten", "held: pane gone").waitFor();
  await shop.inline(shop.agent("builder"), "Resume Agent");
  await blog.message("marten", "turn ended").waitFor();
  await shop.terminal("stub reply").waitFor();
  const requests = JSON.parse(await editor.model("GET", "/requests")) as Request[];
  const turn = requests.find(({ turn, prompts }) => turn && prompts?.some((text) => text.includes("marten")));
  assert.equal(turn?.resumes, true, "the model got the earlier conversation with it");
  assert.deepEqual([await editor.heard("marten"), await editor.heard("heron")], [1, 0]);
});

story.step("a stopped server is said to be; one of another version is replaced only when asked", async () => {
  const { socket } = await server();
  await story.wilco("server", "stop");
  await shop.view("Agents").getByText("server is stopped").waitFor();
  await shop.panel.getByText("server is stopped").waitFor();

  const older = serveOlderProtocol(socket);
  try {
    await shop.toast("0.0.1").getByRole("button", { name: "Restart Server" }).click();
    await shop.status("restart needed").waitFor();
    assert.ok(older.listening);
    await shop.confirm("Restart Server");
    await shop.agent("builder", "idle").waitFor();
    await shop.terminal("stub reply").waitFor();
  } finally {
    older.close();
  }
});

/** Stands in for a release that shares nothing with this one but `shutdown`. */
function serveOlderProtocol(socket: string) {
  const listener = createServer((client) => {
    const rpc = createMessageConnection(client, client);
    rpc.onRequest("initialize", () => new ResponseError(Code.VersionMismatch, "the server is wilco 0.0.1"));
    rpc.onRequest("shutdown", () => {
      listener.close();
      client.destroy();
    });
    rpc.listen();
  });
  return listener.listen(socket);
}
