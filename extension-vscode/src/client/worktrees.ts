import { execFile } from "node:child_process";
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

/** Checks a new branch out beside the worktree at `folder`, and returns the new folder. */
export async function addWorktree(folder: string, branch: string): Promise<string> {
  await git(folder, "check-ref-format", "--branch", branch);
  const path = join(dirname(folder), `${basename(folder)}-${branch.replaceAll("/", "-")}`);
  await git(folder, "worktree", "add", "--quiet", "-b", branch, "--", path);
  return path;
}

function git(cwd: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile("git", args, { cwd }, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim().replace(/^fatal: /, "") || error.message));
      else resolve(stdout);
    });
  });
}
