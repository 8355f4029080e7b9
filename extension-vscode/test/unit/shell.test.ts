import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { afterStartUp, type Shell } from "../../src/client/shell";

const home = mkdtempSync(join(tmpdir(), "wilco-"));
after(() => rmSync(home, { recursive: true }));

const bare = { HOME: home, PATH: "/usr/bin:/bin", FROM_SETTINGS: "größe=1\n2" };
const bash: Shell = { path: "/bin/bash", cwd: home, platform: "darwin", editorPath: "/editor/bin:/bin" };

test("a bare environment gets what the start-up files of the platform's terminals add", async () => {
  writeFileSync(join(home, ".bash_profile"), 'printf Welcome; PATH="/opt/homebrew/bin:$PATH"');
  writeFileSync(join(home, ".bashrc"), 'PATH="/nvm/bin:$PATH"; export KEY=k');
  const mac = await afterStartUp(bare, bash);
  assert.match(mac.PATH ?? "", /^\/opt\/homebrew\/bin:/);
  assert.equal(mac.FROM_SETTINGS, bare.FROM_SETTINGS);
  assert.equal(mac.VSCODE_RESOLVING_ENVIRONMENT, undefined);

  const linux = await afterStartUp(bare, { ...bash, platform: "linux" });
  assert.deepEqual([linux.PATH, linux.KEY], ["/nvm/bin:/usr/bin:/bin", "k"]);
});

test("a shell that does not answer leaves the editor's PATH in front", async () => {
  const guess = { ...bare, PATH: "/editor/bin:/bin:/usr/bin" };
  for (const profile of ["exit", "exec sleep 60"]) {
    writeFileSync(join(home, ".bash_profile"), profile);
    assert.deepEqual(await afterStartUp(bare, bash, 300), guess);
  }
  assert.deepEqual(await afterStartUp(bare, { ...bash, path: join(home, "absent") }), guess);
});
