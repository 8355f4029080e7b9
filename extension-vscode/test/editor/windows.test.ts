// Two windows, with real Claude Code in the receiving one, through a freeze, a crash and an upgrade.
import assert from "node:assert/strict";
import { createServer } from "node:net";
import { createMessageConnection, ResponseError } from "vscode-jsonrpc/node";
import { Code } from "../../src/protocol.gen";
import { editor, Story } from "./harness/story";
import type { Window } from "./harness/window";

/** An entry in the stub model's log. */
interface Request {
  turn: boolean;
  prompts: string[] | null;
  resumes: boolean;
}

let shop: Window;
let blog: Window;
const story = new Story("two windows", async () => {
  await story.wilco("spawn", "claude", "--name", "builder");
  shop = await story.open();
  await shop.showSidebar();
  blog = await story.open(story.folder("blog"));
  await blog.showSidebar();
});
const server = () => story.wilco<{ pid: number; socket: string }>("server", "status");

story.step("another window's agent is listed, and a message to it shows its true state", async () => {
  await blog.agent("shop", "other window").waitFor();
  await blog.agent("builder", "idle").waitFor();
  await editor.model("PUT", "/gates/otter");
  await blog.send("shop/builder", "think of an otter");
  await blog.message("otter", /^started/).waitFor();
  await shop
    .message("otter", /^started/)
    .getByText("blog/")
    .waitFor();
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
    .getByText(/paused/)
    .waitFor();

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

story.step("after a crash the views reconnect, and Resume reopens the conversation and drains its queue", async () => {
  await blog.send("shop/builder", "think of a marten");
  await shop.message("marten", "held: paused").waitFor();
  process.kill((await server()).pid, "SIGKILL");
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
