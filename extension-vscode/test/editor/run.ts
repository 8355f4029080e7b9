// Builds the VSIX, installs it in code-server, and runs the editor tests in the lab's sandbox.
// Arguments name the files to run. WILCO_SHOTS names a folder for a screenshot of each failure.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { codeServer, Unavailable, which } from "../../../scripts/tools.mjs";
import type { Setup } from "./harness/editor";

const root = join(__dirname, "../../..");
/** The exit code by which a test runner knows a skip. */
const SKIPPED = 77;

function findChromium(): string {
  const found = process.env.CHROMIUM ?? ["chromium", "chromium-browser", "google-chrome"].map(which).find(Boolean);
  if (!found) throw new Unavailable("the editor tests need Chromium, on PATH or named by CHROMIUM");
  return found;
}

function buildLab(scratch: string): string {
  const lab = join(scratch, "lab");
  execFileSync("go", ["build", "-o", lab, "./server/internal/lab/cmd/lab"], { cwd: root, stdio: "inherit" });
  const check = spawnSync(lab, ["check"], { encoding: "utf8" });
  if (check.status !== 0) throw new Unavailable(check.stderr.trim());
  execFileSync(lab, ["install"], { stdio: "inherit" });
  return lab;
}

async function installExtension({ codeServer, extensions }: Setup, scratch: string): Promise<void> {
  const { pack } = await import("../../../scripts/package.mjs");
  const env = { HOME: scratch, PATH: [dirname(codeServer), "/usr/bin", "/bin"].join(delimiter) };
  execFileSync(codeServer, ["--extensions-dir", extensions, "--install-extension", await pack()], { env });
}

async function run(scratch: string): Promise<number> {
  const setup: Setup = {
    chromium: findChromium(),
    lab: buildLab(scratch),
    codeServer: codeServer(),
    extensions: join(scratch, "extensions"),
    shots: process.env.WILCO_SHOTS && resolve(process.env.WILCO_SHOTS),
  };
  await installExtension(setup, scratch);

  const named = process.argv.slice(2).map((file) => resolve(file));
  const all = readdirSync(__dirname).flatMap((file) => (file.endsWith(".test.ts") ? [join(__dirname, file)] : []));
  const node = [process.execPath, "--import", "tsx", "--test", "--test-reporter=spec", "--test-concurrency=1"];
  const env = [`HOME=${scratch}`, `TMPDIR=${scratch}`, `WILCO_EDITOR=${JSON.stringify(setup)}`];
  const args = ["sandbox", ...env, ...node, ...(named.length > 0 ? named : all)];
  return spawnSync(setup.lab, args, { cwd: root, stdio: "inherit" }).status ?? 1;
}

async function main(): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), "wilco-"));
  try {
    process.exitCode = await run(scratch);
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    console.error(error.message);
    process.exitCode = process.env.CI ? 1 : SKIPPED;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

void main();
