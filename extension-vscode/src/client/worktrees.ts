import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";

export interface Worktree {
  path: string;
  /** Absent on a detached head. */
  branch?: string;
}

/** The worktrees of the repository that holds `folder`, the main one first. None outside a repository. */
export async function listWorktrees(folder: string): Promise<Worktree[]> {
  const listing = await git(folder, "worktree", "list", "--porcelain", "-z").catch(() => "");
  return listing.split("\0\0").flatMap((record) => {
    const fields = record.split("\0");
    const field = (name: string) => fields.find((each) => each.startsWith(name))?.slice(name.length);
    const path = field("worktree ");
    const usable = path && field("bare") === undefined && field("prunable") === undefined;
    return usable ? [{ path, branch: field("branch refs/heads/") }] : [];
  });
}

/** Checks a branch out beside the worktree at `folder`, making the branch if need be, and returns the new folder. */
export async function addWorktree(folder: string, branch: string): Promise<string> {
  const path = join(dirname(folder), `${basename(folder)}-${branch.replaceAll("/", "-")}`);
  const holds = (...args: string[]) => git(folder, ...args).then(Boolean, () => false);
  if (!branch) throw new Error("Type a name for the branch.");
  if (branch.includes("@{") || !(await holds("check-ref-format", "--branch", branch))) {
    throw new Error(`“${branch}” cannot name a branch. Use letters, digits, dashes and slashes, with no spaces.`);
  }
  const user = (await listWorktrees(folder)).find((worktree) => worktree.branch === branch);
  if (user) throw new Error(`${branch} is checked out in ${user.path}. Pick that worktree, or another name.`);
  if (existsSync(path)) throw new Error(`The folder ${path} is there already. Choose another name.`);
  if (!(await holds("rev-parse", "--verify", "--quiet", "HEAD"))) {
    throw new Error("This repository has no commit to start a branch from. Commit first.");
  }
  const known = await holds("rev-parse", "--verify", "--quiet", `refs/heads/${branch}`);
  // Git still counts a worktree whose folder was deleted, and that is all that is left to force.
  await git(
    folder,
    "worktree",
    "add",
    "--quiet",
    "--force",
    ...(known ? ["--", path, branch] : ["-b", branch, "--", path]),
  );
  return path;
}

function git(cwd: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile("git", args, { cwd }, (error, stdout, stderr) => {
      // The rest of what it prints is hints about its own flags.
      const reason = /^(?:fatal|error): (.*?)[;.]?$/m.exec(stderr)?.[1];
      if (error) reject(new Error(`Git could not do that: ${reason ?? (stderr.trim() || error.message)}.`));
      else resolve(stdout);
    });
  });
}
