// `npm run release-check`: installs this checkout as a person would, and upgrades the first release to it.
// It is not part of `npm test`, since it is slow and needs the repository's history.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure, main, output, prepare, root, run } from "./setup.mjs";

const FIRST_RELEASE = "88cecde91a3d2d4c64d0994e90e24cd474473f90";

/** Builds that release with its own scripts, and returns its program and its VSIX. */
function buildFirstRelease(scratch) {
  if (spawnSync("git", ["cat-file", "-e", FIRST_RELEASE], { cwd: root }).status !== 0) {
    throw new Failure(`this clone lacks commit ${FIRST_RELEASE}; run \`git fetch --unshallow\``);
  }
  const [archive, cwd] = [join(scratch, "first.tar"), join(scratch, "first")];
  mkdirSync(cwd);
  output("git", ["archive", "--output", archive, FIRST_RELEASE]);
  output("tar", ["-xf", archive], { cwd });
  output("npm", ["run", "package"], { cwd });
  const [vsix] = readdirSync(join(cwd, "dist"));
  return { program: join(cwd, "extension-vscode/bin/wilco"), vsix: join(cwd, "dist", vsix) };
}

// With CI set, what this machine cannot run fails, and is not skipped.
const env = { ...process.env, CGO_ENABLED: "0", CI: "true" };

function editorTest(file, more = {}) {
  const args = ["run", "--silent", "test:editor", "--", join("extension-vscode/test/editor", file)];
  return run("npm", args, { env: { ...env, ...more } });
}

/** Each check returns an exit status. */
const checks = {
  install: () => editorTest("claude.test.ts"),

  "upgrade-cli": ({ program }) => {
    const flags = ["-vet=off", "-count=1", "-timeout=20m", "-tags=release", "-v", "-run=^TestFromTheFirstRelease"];
    return run("go", ["test", "./server/lab/e2e", ...flags, "-upgrade.from", program], { env });
  },

  "upgrade-editor": ({ vsix }) => editorTest("release/upgrade.test.ts", { WILCO_FIRST_VSIX: vsix }),
};

await main((names) => {
  const known = Object.keys(checks);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Failure(`there is no check "${unknown}"; choose from ${known.join(", ")}`);
  prepare();

  const scratch = mkdtempSync(join(tmpdir(), "wilco-"));
  try {
    console.log("Building the first release.");
    const first = buildFirstRelease(scratch);
    const failed = (names.length > 0 ? names : known).filter((name) => {
      console.log(`\n=== ${name}`);
      return checks[name](first) !== 0;
    });
    if (failed.length > 0) throw new Failure(`\nfailed: ${failed.join(", ")}`);
    console.log("\nEvery check passed.");
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
});
