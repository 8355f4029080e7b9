// Builds the server and the extension, and packs them into dist/wilco-<platform>-<version>.vsix.
// With --build-only it stops before packing, which is all that debugging the extension needs.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createVSIX } from "@vscode/vsce";
import * as esbuild from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const extension = join(root, "extension-vscode");
const { version } = JSON.parse(readFileSync(join(extension, "package.json"), "utf8"));
const target = `${process.platform}-${process.arch}`;

/** The binary that `build` writes. */
export const binary = join(extension, "bin", "wilco");

/** The file that `pack` writes. */
export const vsix = join(root, "dist", `wilco-${target}-${version}.vsix`);

export async function build() {
  const ldflags = `-s -w -X wilco/server/internal/wire.Version=${version}`;
  execFileSync("go", ["build", "-ldflags", ldflags, "-o", binary, "./server/cmd/wilco"], {
    cwd: root,
    env: { ...process.env, CGO_ENABLED: "0" },
    stdio: "inherit",
  });

  rmSync(join(extension, "dist"), { recursive: true, force: true });
  const shared = { absWorkingDir: extension, outdir: "dist", bundle: true, minify: true, sourcemap: true };
  await Promise.all([
    esbuild.build({ ...shared, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
    esbuild.build({ ...shared, entryPoints: { panel: "webview/main.tsx" }, loader: { ".ttf": "file" } }),
  ]);
}

export async function pack() {
  await build();
  mkdirSync(join(root, "dist"), { recursive: true });
  await createVSIX({
    cwd: extension,
    packagePath: vsix,
    target,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  return vsix;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await (process.argv.includes("--build-only") ? build() : pack());
}
