// Two windows, with real Claude Code in the receiving one, through a freeze, a crash and an upgrade.
import assert from "node:assert/strict";
import { createServer } from "node:net";
import { createMessageConnection, ResponseError } from "vscode-jsonrpc/node";
import { Code } from "../../src/protocol.gen";
import { Editor } from "./harness/editor";
import type { Window } from "./harness/window";

let shop: Window;
let blog: Window;
const editor = Editor.forTests(async () => {
  await editor.wilco(["spawn", "claude", "--name", "builder"]);
  shop = await editor.open();
  blog = await editor.open(editor.folder("blog"));
});
const server = () => editor.wilco<{ pid: number; socket: string }>(["server", "status"]);

editor.test("another window's agent is listed, and a message to it shows its true state", async () => {
  await blog.agent("shop", "other window").waitFor();
  await blog.agent("builder", "idle").waitFor();
  await editor.model("PUT", "/gates/walrus");
  await blog.send("shop/builder", "think of a walrus");
  await blog.message("walrus", /^started/).waitFor();
  await shop
    .message("walrus", /^started/)
    .getByText("blog/")
    .waitFor();
  await editor.model("DELETE", "/gates/walrus");
  await blog.message("walrus", "turn ended").waitFor();
  assert.equal(await editor.heard("walrus"), 1);
});

editor.test("with the receiver frozen, a withdrawal waits, and ends in what really happened", async () => {
  await editor.wilco(["pause"]);
  await blog.send("shop/builder", "think of a pelican");
  await shop.message("pelican", "held: paused").waitFor();
  await blog
    .message("pelican", "held: other window")
    .getByText(/paused/)
    .waitFor();

  const { pid } = await server();
  process.kill(pid, "SIGSTOP");
  try {
    await blog.message("pelican").getByRole("button", { name: "Withdraw" }).click();
    await blog.message("pelican", "withdrawing").waitFor();
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await blog.message("pelican", "withdrawn").waitFor();
  await shop.message("pelican", "withdrawn").waitFor();
});

editor.test("after a crash the views reconnect, and Resume reopens the conversation and drains its queue", async () => {
  await blog.send("shop/builder", "think of a badger");
  await shop.message("badger", "held: paused").waitFor();
  process.kill((await server()).pid, "SIGKILL");
  await shop.agent("builder", "lost").waitFor();

  await shop.panel.locator(".banner", { hasText: "paused" }).getByRole("button", { name: "Resume" }).click();
  await shop.message("badger", "held: pane gone").waitFor();
  await shop.inline(shop.agent("builder"), "Resume Agent");
  await blog.message("badger", "turn ended").waitFor();
  await shop.terminal("stub reply").waitFor();
  assert.match((await editor.wilco<{ text: string }>(["read", "builder", "--scrollback"])).text, /walrus/);
  assert.deepEqual([await editor.heard("badger"), await editor.heard("pelican")], [1, 0]);
});

editor.test("a stopped server is said to be; one of another version is replaced only when asked", async () => {
  const { socket } = await server();
  await editor.wilco(["server", "stop"]);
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
