// The server makes and removes worktrees. This only lists them, for a person to pick from.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

export interface Checkout {
  path: string;
  /** Absent on a detached head. */
  branch?: string;
}

/** The worktrees of the repository that holds `cwd`, the main one first. None outside a repository. */
export async function listWorktrees(cwd: string): Promise<Checkout[]> {
  const listing = promisify(execFile)("git", ["worktree", "list", "--porcelain", "-z"], { cwd });
  const { stdout } = await listing.catch(() => ({ stdout: "" }));
  return stdout.split("\0\0").flatMap((record) => {
    const fields = record.split("\0");
    const field = (name: string) => fields.find((each) => each.startsWith(name))?.slice(name.length);
    const path = field("worktree ");
    const usable = path && field("bare") === undefined && field("prunable") === undefined;
    return usable ? [{ path, branch: field("branch refs/heads/") }] : [];
  });
}
