// Installs Wilco from a clone into a clean code-server, and runs the editor tests in the lab's sandbox.
// Arguments name the files to run. WILCO_SHOTS names a folder for a screenshot of each failure.
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { codeServer, Unavailable, which } from "../../../scripts/tools.mjs";
import type { Setup } from "./harness/editor";
import { installFromClone } from "./harness/install";

const root = join(__dirname, "../../..");
/** The exit code by which a test runner knows a skip. */
const SKIPPED = 77;

function findChromium(): string {
  // The headless shell does the same work with much less.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const found = process.env.CHROMIUM ?? names.map(which).find(Boolean);
  if (!found) throw new Unavailable("the editor tests need Chromium, on PATH or named by CHROMIUM");
  return found;
}

function buildLab(scratch: string): string {
  const lab = join(scratch, "lab");
  execFileSync("go", ["build", "-o", lab, "./server/lab/cmd/lab"], { cwd: root, stdio: "inherit" });
  const check = spawnSync(lab, ["check"], { encoding: "utf8" });
  if (check.status !== 0) throw new Unavailable(check.stderr.trim());
  execFileSync(lab, ["install", "all"], { stdio: "inherit" });
  return lab;
}

function buildOlder(scratch: string): string {
  const program = join(scratch, "older", "wilco");
  const args = ["build", "-ldflags", "-s -w -X wilco/server/internal/wire.Version=0.0.9", "-o", program];
  execFileSync("go", [...args, "./server/cmd/wilco"], { cwd: root, env: { ...process.env, CGO_ENABLED: "0" } });
  return program;
}

/** The sandbox has a /tmp of its own, with only the scratch folder in it. */
function copyInto(scratch: string, file: string): string {
  const copy = join(scratch, basename(file));
  copyFileSync(file, copy);
  return copy;
}

function run(scratch: string): number {
  const setup: Setup = {
    chromium: findChromium(),
    lab: buildLab(scratch),
    codeServer: codeServer(),
    installer: join(scratch, "editor"),
    vsix: join(scratch, "wilco.vsix"),
    firstVsix: process.env.WILCO_FIRST_VSIX && copyInto(scratch, process.env.WILCO_FIRST_VSIX),
    extensions: join(scratch, "extensions"),
    programs: join(scratch, "programs"),
    older: buildOlder(scratch),
    shots: process.env.WILCO_SHOTS && resolve(process.env.WILCO_SHOTS),
  };
  installFromClone(root, setup, scratch);

  const named = process.argv.slice(2).map((file) => resolve(file));
  const all = readdirSync(__dirname).flatMap((file) => (file.endsWith(".test.ts") ? [join(__dirname, file)] : []));
  // One process for all the files, so that they can share an editor.
  const imports = ["tsx", ...(named.length > 0 ? named : all)].flatMap((file) => ["--import", file]);
  const node = [process.execPath, "--test-reporter=spec", ...imports, "--eval", ""];
  const env = [`HOME=${scratch}`, `TMPDIR=${scratch}`, `WILCO_EDITOR=${JSON.stringify(setup)}`];
  const args = ["sandbox", ...env, ...node];
  return spawnSync(setup.lab, args, { cwd: root, stdio: "inherit" }).status ?? 1;
}

const scratch = mkdtempSync(join(tmpdir(), "wilco-"));
try {
  process.exitCode = run(scratch);
} catch (error) {
  if (!(error instanceof Unavailable)) throw error;
  console.error(error.message);
  process.exitCode = process.env.CI ? 1 : SKIPPED;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
