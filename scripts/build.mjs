// Builds the program and the extension, and packs them. Import it after `prepare`, since it needs the npm packages.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createVSIX } from "@vscode/vsce";
import * as esbuild from "esbuild";
import { Failure, output, root, run } from "./setup.mjs";

/** Platforms, as VS Code and Node name them. */
const RELEASED = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64"];
const host = `${process.platform}-${process.arch}`;

const extension = join(root, "extension-vscode");
const dist = join(root, "dist");
const { version } = JSON.parse(readFileSync(join(extension, "package.json"), "utf8"));

/** The program for this machine, once it is compiled. */
export const binary = join(extension, "bin", "wilco");

export function compile(target = host, file = binary, flags = []) {
  const [GOOS, arch] = target.split("-");
  const env = { ...process.env, CGO_ENABLED: "0", GOOS, GOARCH: arch === "x64" ? "amd64" : arch };
  const ldflags = `-s -w -X wilco/server/internal/wire.Version=${version}`;
  const args = ["build", ...flags, "-ldflags", ldflags, "-o", file, "./server/cmd/wilco"];
  if (run("go", args, { env }) !== 0) throw new Failure(`wilco did not compile for ${target}`);
}

export async function bundle({ minify } = { minify: true }) {
  rmSync(join(extension, "dist"), { recursive: true, force: true });
  const shared = { absWorkingDir: extension, outdir: "dist", bundle: true, minify, sourcemap: true };
  await Promise.all([
    esbuild.build({ ...shared, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
    esbuild.build({ ...shared, entryPoints: { panel: "webview/main.tsx" }, loader: { ".ttf": "file" } }),
  ]);
}

/** Writes the VSIX for this machine, and returns its path. */
export async function pack() {
  compile();
  await bundle();
  return writeVsix(extension, host);
}

/** Writes a VSIX and an archive of the program for every released platform. */
export async function release() {
  await bundle();
  // Staged apart, so that the checkout never holds a program that this machine cannot run.
  const stage = mkdtempSync(join(tmpdir(), "wilco-"));
  try {
    for (const part of ["package.json", "README.md", "media", "dist"]) {
      cpSync(join(extension, part), join(stage, part), { recursive: true });
    }
    for (const target of RELEASED) {
      console.log(`Compiling for ${target}`);
      compile(target, join(stage, "bin", "wilco"), ["-trimpath"]);
      await writeVsix(stage, target);
      const archive = join(dist, `wilco-${target}-${version}.tar.gz`);
      output("tar", ["-czf", archive, "-C", join(stage, "bin"), "wilco"]);
      console.log(`Archived: ${archive}`);
    }
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

async function writeVsix(cwd, target) {
  const packagePath = join(dist, `wilco-${target}-${version}.vsix`);
  mkdirSync(dist, { recursive: true });
  await createVSIX({ cwd, packagePath, target, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}
