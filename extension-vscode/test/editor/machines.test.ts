// A window on a laptop, and real Claude Code on another machine, which goes away and comes back.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Pane } from "../../src/protocol.gen";
import { editor, Story } from "./harness/story";
import type { Window } from "./harness/window";

let shop: Window;
const story = new Story("another machine", async () => {
  const relay = join(story.folder("relay"), "files");
  await story.wilco("relay", "init", relay, "--address", "127.0.0.1:14222");
  await editor.serveRelay(relay);
  for (const name of ["laptop", "tower"]) await story.wilco("relay", "add", relay, name);
  await story.wilco("machine", "join", join(relay, "laptop.join"));
  await tower("machine", "join", join(relay, "tower.join"));
  await tower("spawn", "claude", "--name", "reviewer");
  shop = await story.open();
  await shop.showSidebar();
});
const tower = <T>(...args: string[]) => editor.wilcoOn<T>("tower", story.folder("api"), ...args);

story.step("its agent is listed with its state, and a message to it shows its own", async () => {
  await shop.agent("tower:api", "other machine").waitFor();
  await shop.agent("reviewer", "idle").waitFor();
  await editor.model("PUT", "/gates/wombat");
  await shop.send("tower:api/reviewer", "think of a wombat");
  await shop.message("wombat", /^started/).waitFor();
  await shop.agent("reviewer", "working").waitFor();
  await editor.model("DELETE", "/gates/wombat");
  await shop.message("wombat", "turn ended").waitFor();
  assert.equal(await editor.heard("wombat"), 1);
});

story.step("one that needs the person says so, and its person is not taken for this one", async () => {
  await tower("spawn", "demo", "--name", "helper");
  await tower("send", "helper", "ask permission");
  await shop.agent("helper", "blocked").waitFor();
  await tower("send", "laptop:shop/user", "a note about a quokka");
  await shop.message("quokka", "unread").getByText("tower:api/user").waitFor();
  await story.photograph("needs the person");
});

story.step("while it is away it shows so, and a message waits or is withdrawn", async () => {
  const { pid } = await tower<Pick<Pane, "pid">>("server", "status");
  assert.ok(pid);
  process.kill(pid, "SIGKILL");
  await shop.send("tower:api/reviewer", "think of a tapir");
  await shop.agent("tower:api", "away since").waitFor();
  await shop.agent("reviewer", "away").waitFor();
  await shop.send("tower:api/reviewer", "think of a gecko");
  const gecko = shop.message("gecko", "held: machine away");
  await gecko.getByText(/tower:api was last seen/).waitFor();
  await story.photograph("away");
  await gecko.getByRole("button", { name: "Withdraw" }).click();
  await shop.message("gecko", "withdrawn").waitFor();

  await tower("server", "start");
  await shop.message("tapir", "turn ended").waitFor();
  assert.deepEqual([await editor.heard("tapir"), await editor.heard("gecko")], [1, 0]);
});

story.step("once this machine has left the relay, the other is no longer listed", async () => {
  await story.wilco("machine", "leave");
  await shop.agent("tower:api", "other machine").waitFor({ state: "detached" });
  await tower("server", "stop");
});
