import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

const root = join(__dirname, "../../..");

test("the generated types match protocol/", () => {
  const fresh = execFileSync(process.execPath, [join(root, "protocol/gen/generate.mjs"), "--print"], {
    encoding: "utf8",
  });
  const committed = readFileSync(join(root, "extension-vscode/src/protocol.gen.ts"), "utf8");
  assert.ok(fresh === committed, "protocol.gen.ts is out of date: run `npm run generate`");
});
