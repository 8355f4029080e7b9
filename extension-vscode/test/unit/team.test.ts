import assert from "node:assert/strict";
import { test } from "node:test";
import { describeFailure, fieldsOf, type Member } from "../../src/model/team";

const lead: Member = { name: "lead", action: "start", agent: "demo", args: [], folder: "/shop" };

test("a plan hides nothing: not an argument's end, a long prompt or an invisible character", () => {
  const long = "Go on.\n".repeat(5000);
  const member = { ...lead, args: ["a b", "", 'c" "d\n'], prompt: `${long}x\u202e\u200d\ufe0f\u{e0041}\u3164` };
  assert.deepEqual(fieldsOf(member), [
    ["Agent", "demo"],
    ["Arguments", String.raw`"a b" "" "c\" \"d\n"`],
    ["Folder", "/shop"],
    ["First prompt", `${long}x<U+202E><U+200D><U+FE0F><U+E0041><U+3164>`],
  ]);
});

test("a failed start names the members that failed", () => {
  const members = [lead, { ...lead, name: "builder", error: "It ended." }];
  assert.equal(describeFailure({ members, error: { message: "Run it again." } }), "builder: It ended. Run it again.");
});
