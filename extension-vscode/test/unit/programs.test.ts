import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { asPerson, Binary } from "../../src/client/binary";
import { listWorktrees } from "../../src/client/worktrees";

const dir = realpathSync(mkdtempSync(join(tmpdir(), "wilco-")));
after(() => rmSync(dir, { recursive: true }));

function program(name: string, script: string): Binary {
  writeFileSync(join(dir, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return new Binary(join(dir, name), dir);
}

test("an editor opened from a pane does not act as that pane", () => {
  const env = { WILCO_TOKEN: "t", WILCO_PANE: "p", WILCO_SOCKET: "s", WILCO_WORKSPACE: "w", WILCO_HOME: "h" };
  assert.deepEqual(asPerson(env), { WILCO_HOME: "h" });
});

test("a failed start says why", async () => {
  const refusing = program("refusing", `echo '{"error":{"code":1001,"message":"too old"}}'; exit 1`);
  await assert.rejects(refusing.startServer(), { code: 1001, message: "too old" });
  await assert.rejects(program("broken", "echo no room >&2; exit 2").startServer(), { message: "no room" });
  await assert.rejects(new Binary(join(dir, "absent"), dir).startServer(), /Cannot run .*absent.*wilco\.path/);
});

test("a tab is known by its arguments, and only this workspace's", () => {
  const binary = new Binary("wilco", "/shop");
  assert.equal(binary.attachedPane(binary.attachArgs("p1", "editor")), "p1");
  assert.equal(binary.attachedPane(new Binary("wilco", "/blog").attachArgs("p1", "editor")), undefined);
  assert.equal(binary.attachedPane(["-c", "ls"]), undefined);
  assert.equal(binary.attachedPane(undefined), undefined);
});

test("worktrees are listed, whatever their names", async () => {
  const main = join(dir, "my café");
  mkdirSync(main);
  assert.deepEqual(await listWorktrees(main), []);
  const git = (...args: string[]) => execFileSync("git", args, { cwd: main, env: { PATH: process.env.PATH } });
  git("init", "--quiet", "--initial-branch=main");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Begin");

  const added = `${main}-fix-größe`;
  git("worktree", "add", "--quiet", "-b", "fix/größe", added);
  assert.deepEqual(await listWorktrees(added), [
    { path: main, branch: "main" },
    { path: added, branch: "fix/größe" },
  ]);
  rmSync(added, { recursive: true });
  assert.equal((await listWorktrees(main)).length, 1);
});
