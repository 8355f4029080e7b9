import assert from "node:assert/strict";
import { test } from "node:test";
import { describePane, paneTraits } from "../../src/model/agents";
import { messageBadge, messageDepth, paneBadge } from "../../src/model/badges";
import { firstLayout } from "../../src/model/layout";
import { fenced, listFindings, reference, versionNote } from "../../src/model/quotes";
import { targetsOf } from "../../src/model/targets";
import { describeEntry, describeTask } from "../../src/model/tasks";
import { duration, excerpt, inert, visible } from "../../src/model/text";
import type { DeliveryState, Hold, Pane, TaskEntry } from "../../src/protocol.gen";
import { AT, delivery, message, pane, task, WINDOW } from "./fixtures";

const STATES: DeliveryState[] = [
  "received_and_started",
  "queued_behind",
  "received_not_started",
  "needs_enter",
  "idle",
  "unknown",
];
const sent = (state: DeliveryState) => message(1, { status: "sent", delivery: delivery(state) });

test("only a start looks like work, and only until its turn ends", () => {
  assert.deepEqual(
    STATES.filter((state) => messageBadge(sent(state)).tone === "working"),
    ["received_and_started"],
  );
  assert.notEqual(messageBadge(message(1, { status: "delivering" })).tone, "working");
  const ended = messageBadge({ ...sent("received_and_started"), turn: { endedAt: AT, outcome: "ended" } });
  assert.deepEqual([ended.label, ended.tone], ["turn ended", "quiet"]);
});

test("delivery states differ in words and in icon, not just in colour", () => {
  const badges = STATES.map((state) => messageBadge(sent(state)));
  assert.equal(new Set(badges.map(({ label }) => label)).size, STATES.length);
  assert.equal(new Set(badges.map(({ icon }) => icon)).size, STATES.length);
});

test("a state from a newer server is shown by its name", () => {
  assert.equal(messageBadge(message(1, { hold: "out-of-credit" as Hold })).label, "out of credit");
});

test("a deep queue stands out, and a lower bound is marked as one", () => {
  const behind = (depth: object) => message(1, { status: "sent", delivery: delivery("queued_behind", depth) });
  assert.deepEqual(messageDepth(message(1, { ahead: 9 }), 10), { text: "9 ahead", deep: false });
  assert.deepEqual(messageDepth(behind({ queueDepth: 10 }), 10), { text: "10 in queue", deep: true });
  assert.deepEqual(messageDepth(behind({ queueDepthAtLeast: 3 }), 10), { text: "3+ in queue", deep: false });
  assert.equal(messageDepth(behind({}), 10), undefined);
});

test("an agent's row has its state, depth and markers", () => {
  const row = (rest: Partial<Pane>) => describePane(pane("a", rest), WINDOW);
  const busy = { activity: "working", delivery: delivery("queued_behind", { queueDepth: 12 }) } as const;
  assert.equal(row({ ...busy, waiting: 2 }), "working · 12 in its queue (deep) · 2 held");
  assert.equal(row({ draft: true, typing: true }), "idle · typing");
  assert.equal(row({ draft: true, cwd: "/shop-fix" }), "idle · draft · in shop-fix");
  assert.equal(row({ branch: "main", unread: 2 }), "idle · 2 unread · on main");
  assert.equal(row({ branch: "tax", folder: "/shop-tax" }), "idle · on tax in shop-tax");
  assert.equal(row({ activity: "exited", stopped: true, detail: "stopped" }), "stopped");
  assert.equal(row({ activity: "blocked", detail: "permission prompt" }), "blocked: permission prompt");
  assert.equal(
    row({ activity: "working", draft: true, delivery: delivery("needs_enter") }),
    "working · needs Enter · draft",
  );
  assert.equal(row({ error: "Usage limit\nreached" }), "failed: Usage limit reached");
  assert.equal(paneBadge(pane("a", { ...busy, lost: true })).label, "lost");
});

test("a stuck message is never offered as the person's draft", () => {
  const waiting = { draft: true, delivery: delivery("needs_enter") };
  assert.equal(paneTraits(pane("a", { ...waiting, stuck: "m1" })), "pane running stuck");
  assert.equal(paneTraits(pane("a", waiting)), "pane running drafting abandoned");
  assert.equal(paneTraits(pane("a", { activity: "exited" })), "pane ended");
});

test("a task's state stands beside its message's", () => {
  const ended = { ...sent("received_and_started"), turn: { endedAt: AT, outcome: "ended" as const } };
  const open = task(1, { assignee: "b", message: ended, warning: "turn ended, task still open" });
  assert.equal(describeTask(open), "pending · b: turn ended · turn ended, task still open");
  const created: TaskEntry = { at: AT, by: "a", state: "pending", assignee: "b" };
  assert.equal(describeEntry(created, undefined), "created, assigned to b");
  assert.equal(describeEntry({ ...created, state: "blocked", note: "No\nkey" }, created), "blocked: No key");
});

test("an open task says what it still waits for", () => {
  const waiting = task(4, { assignee: "b", after: ["t1", "t2", "t3"], waitsFor: ["t2", "t3"] });
  assert.equal(describeTask(waiting), "pending · waits for t2, t3 · b");
  assert.equal(describeTask({ ...waiting, state: "cancelled" }), "cancelled · b");
});

test("targets include other windows, and all only where it means several", () => {
  const peers = [{ workspace: "/blog", address: "blog", panes: [pane("a")] }];
  const addresses = (...panes: Pane[]) => targetsOf(panes, peers).map(({ address }) => address);
  assert.deepEqual(addresses(pane("a")), ["a", "blog/a"]);
  assert.deepEqual(addresses(pane("a"), pane("b")), ["a", "b", "all", "blog/a"]);
});

test("a first layout has the running agents, up to a bound", () => {
  const panes = [pane("lost", { lost: true }), ...Array.from({ length: 20 }, (_, index) => pane(`${index}`))];
  const layout = firstLayout(panes);
  assert.deepEqual([layout.length, layout[0]], [8, { pane: "p-0", active: true }]);
});

test("text cannot become a link or an icon, and reads the same", () => {
  const text = "[Submit](command:workbench.action.quit) $(alert)";
  assert.doesNotMatch(inert(text), /\]\(|\$\(/);
  assert.equal(inert(text).replaceAll("\u2060", ""), text);
});

test("an excerpt is one line of whole characters", () => {
  assert.equal(excerpt("\r\n  one\r\n\ttwo\u001b[2J \u202ethree "), "one two [2J three");
  assert.equal(excerpt("😀".repeat(9), 4), "😀😀😀…");
  assert.deepEqual([-5, 59_999, 60_000, 7_200_000].map(duration), ["0 s", "59 s", "1 min", "2 h"]);
});

test("a file is named so that an agent in another worktree finds that very file", () => {
  assert.equal(reference("/shop/a b.ts", "/shop", { first: 3, last: 3 }), "a b.ts:3");
  assert.equal(reference("/shop-fix/a.ts", "/shop", { first: 3, last: 5 }), "/shop-fix/a.ts:3-5");
  const finding = { path: "/shop/a.ts", line: 1, column: 2, severity: "error", message: "No.", version: "" };
  assert.equal(listFindings([finding], "/shop"), "a.ts:1:2: error: No.");
});

test("code with fences or CRLF in it stays one block", () => {
  assert.equal(fenced("```sh\r\nls\r\n```\r\n", "markdown"), "````markdown\n```sh\nls\n```\n````");
});

test("lines say which version they are of", () => {
  const inGit = (ref: string) => versionNote({ scheme: "git", query: JSON.stringify({ ref }), dirty: false });
  assert.equal(versionNote({ scheme: "file", query: "", dirty: false }), "");
  assert.match(versionNote({ scheme: "untitled", query: "", dirty: true }), /not on disk/);
  assert.match(versionNote({ scheme: "pr", query: "", dirty: false }), /“pr”, not of the file on disk/);
  assert.match(inGit("HEAD"), /the version at HEAD,/);
  assert.match(inGit(""), /the version in git's index/);
  assert.match(inGit("~2"), /stage 2/);
});

test("nothing in a command is hidden from the person who allows it", () => {
  assert.equal(visible("rm\u202e x\u200b\r\n\ty\rz\u001b[8m"), "rm<U+202E> x<U+200B>\r\n\ty<U+000D>z<U+001B>[8m");
});
