import assert from "node:assert/strict";
import { test } from "node:test";
import { fileLink, renderReply, replyExcerpt } from "../../src/model/markdown";

const filesIn = (reply: string) => [...renderReply(reply).matchAll(/data-file="([^"]*)"/g)].map(([, path]) => path);

test("a reply can load nothing and run nothing", () => {
  const html = renderReply(
    [
      "<script>alert(1)</script> <img src=x onerror=y> ![cat](https://example.com/cat.png)",
      "[a](command:workbench.action.quit) [b](COMMAND:x) [c](javascript:alert(1)) [d](vscode://x/y) <command:x>",
      '[e](a"onclick="x.ts) [f](//example.com/x)',
    ].join("\n"),
  );
  assert.deepEqual(
    [...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag),
    ["p", "a", "br", "br", "a"],
  );
  assert.deepEqual(
    [...html.matchAll(/href="([^"]*)"/g)].map(([, address]) => address),
    ["https://example.com/cat.png"],
  );
  assert.doesNotMatch(html, /" ?onclick/);
});

test("paths are links, in any script, and other words with dots are not", () => {
  assert.deepEqual(
    filesIn("See src/größe.ts:3:7, `cart.json` and /etc/a.conf. Also a.go:12-14 and [it](docs/寿司.md#L2)."),
    ["src/größe.ts:3:7", "cart.json", "/etc/a.conf", "a.go:12-14", "docs/寿司.md#L2"],
  );
  assert.deepEqual(filesIn("Node.js, e.g. v1.2.3 and/or `a.b()` at https://example.com/a/b.html:80"), []);
});

test("a path's line and column are read", () => {
  assert.deepEqual(fileLink("a b.ts:3:7"), { path: "a b.ts", line: 3, column: 7 });
  assert.deepEqual(fileLink("a.ts#L4-L9"), { path: "a.ts", line: 4, column: undefined });
});

test("a row has a reply's words without their markup", () => {
  assert.equal(replyExcerpt("# Done\n\n- **One** in `a.ts`\n  and [two](b.ts)"), "Done One in a.ts and two");
});
