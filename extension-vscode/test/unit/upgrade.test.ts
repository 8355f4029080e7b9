import assert from "node:assert/strict";
import { test } from "node:test";
import { upgradeFor } from "../../src/model/upgrade";
import { pane } from "./fixtures";

const server = (version: string, ...capabilities: string[]) => {
  return { protocolVersion: 1, version, pid: 1, socket: "", workspace: "", capabilities };
};
const working = [pane("a", { activity: "working" })];

test("only an older server is replaced, and unasked only where no turn can be cut", () => {
  assert.equal(upgradeFor(server("0.9.0", "handOver"), "0.10.0", working), "replace");
  assert.equal(upgradeFor(server("0.9.0"), "0.10.0", working), "ask");
  assert.equal(upgradeFor(server("0.9.0"), "0.10.0", [pane("a", { lost: true })]), "replace");
  for (const version of ["0.10.0", "0.11.0", "my build"]) {
    assert.equal(upgradeFor(server(version, "handOver"), "0.10.0", working), "none");
  }
});
