import { execFileSync } from "node:child_process";
import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Setup } from "./editor";

/**
 * Installs the extension and the command as the README says to, from a clone that is then deleted.
 * The tests therefore fail if either needs a file that git ignores or that packing leaves behind.
 */
export function installFromClone(checkout: string, setup: Setup, scratch: string): void {
  // A git hook's variables would point these commands at the checkout's own repository.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  const env = { ...Object.fromEntries(inherited), GIT_CONFIG_GLOBAL: "/dev/null", npm_config_prefer_offline: "true" };
  const run = (cwd: string, program: string, ...args: string[]) => execFileSync(program, args, { cwd, env });

  // The clone is of the files as they are, committed or not.
  const origin = join(scratch, "origin.git");
  const snapshot = ["--git-dir", origin, "--work-tree", checkout];
  run(scratch, "git", "init", "--quiet", "--bare", origin);
  run(checkout, "git", ...snapshot, "add", "--all");
  run(
    checkout,
    "git",
    ...snapshot,
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "-m",
    "Test",
  );
  const clone = join(scratch, "clone");
  run(scratch, "git", "clone", "--quiet", pathToFileURL(origin).href, clone);

  const { codeServer, installer, vsix, extensions, programs } = setup;
  const launcher = `env -i HOME='${scratch}' PATH='${dirname(codeServer)}:/usr/bin:/bin' '${codeServer}'`;
  writeFileSync(installer, `#!/bin/sh\nexec ${launcher} --extensions-dir '${extensions}' "$@"\n`, { mode: 0o755 });
  run(clone, "npm", "run", "install:editor", installer);
  for (const packed of readdirSync(join(clone, "dist"))) renameSync(join(clone, "dist", packed), vsix);
  run(clone, "npm", "run", "install:cli", programs);
  for (const source of [clone, origin]) rmSync(source, { recursive: true });
}
