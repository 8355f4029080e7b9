// Installs the pinned programs that the tests and the tour use, outside the repository.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

/** The folder that holds every tool, each as `<name>-<version>`. */
export const toolsDir =
  process.env.WILCO_TOOLS || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "wilco-dev");

/** This machine cannot provide a tool. The message says why, and is fit to be a skip reason. */
export class Unavailable extends Error {}

/** Returns the path of a program on PATH, or undefined. */
export function which(program) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((dir) => join(dir, program))
    .find((path) => existsSync(path));
}

/** Returns the path of a conda-forge program, installing it first if need be. */
export function condaTool(name, version) {
  const prefix = join(toolsDir, `${name}-${version}`);
  const program = join(prefix, "bin", name);
  if (existsSync(program)) return program;

  if (!which("micromamba"))
    throw new Unavailable(`${name} ${version} is installed with micromamba, which is not on PATH`);
  console.error(`Installing ${name} ${version} into ${prefix}`);
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  const { status } = spawnSync("micromamba", [...args, `${name}=${version}`], { stdio: ["ignore", 2, 2] });
  if (status !== 0) {
    rmSync(prefix, { recursive: true, force: true });
    throw new Unavailable(`micromamba could not install ${name} ${version}`);
  }
  return program;
}

/** Returns the path of code-server. It needs its own folder first on PATH, and always an --extensions-dir. */
export const codeServer = () => condaTool("code-server", "4.114");
