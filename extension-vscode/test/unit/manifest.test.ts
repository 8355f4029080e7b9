import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import manifest from "../../package.json";
import { PANEL_COMMANDS } from "../../src/model/panel";

const declared = manifest.contributes.commands.map(({ command }) => command);
const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name = ""]) => name);

test("the manifest declares exactly the commands that the code has", () => {
  const dir = join(__dirname, "../../src/commands");
  const source = readdirSync(dir).map((file) => readFileSync(join(dir, file), "utf8"));
  assert.deepEqual(matches(source.join("\n"), /^ +"(wilco\.\w+)":/gm).sort(), declared.toSorted());
});

test("every menu, key, link and button runs a declared command", () => {
  const used = matches(JSON.stringify(manifest.contributes), /command(?:":"|:)(wilco\.\w+)[")]/g);
  assert.ok(used.length > declared.length);
  for (const command of [...used, ...Object.keys(PANEL_COMMANDS).map((name) => `wilco.${name}`)]) {
    assert.ok(declared.includes(command), command);
  }
});

test("the editor must be one that can show a hidden terminal in the editor area", () => {
  const [, minor] = manifest.engines.vscode.split(".");
  assert.ok(Number(minor) >= 106, manifest.engines.vscode);
});

test("a workspace can neither choose the program nor run it untrusted", () => {
  assert.equal(manifest.contributes.configuration.properties["wilco.path"].scope, "machine");
  assert.equal(manifest.capabilities.untrustedWorkspaces.supported, false);
});
