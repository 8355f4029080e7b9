import { mkdir } from "node:fs/promises";
import { basename } from "node:path";
import * as vscode from "vscode";
import { listWorktrees } from "../client/worktrees";
import type { Context } from "../context";
import { surroundings } from "../terminals/environment";
import { ask, type Choice, choose } from "./prompts";

/** Where an agent works: in `cwd`, or in a branch's worktree of the repository there. */
export interface Site {
  cwd: string;
  worktree?: string;
}

/** What is done with a site. If it fails for a branch that was typed, the box stays open with the reason. */
type Use<T> = (site: Site) => Promise<T>;

/** Asks where an agent should work: a git worktree, a new one, another folder of the window, or anywhere. */
export async function chooseSite<T>(workspace: string, use: Use<T>): Promise<T> {
  return (await choose("Where should the agent work?", await sitesNear(workspace, use)))();
}

/** The same, for an agent whose own folder has gone. */
export async function replaceFolder({ session, binary }: Context, gone: string, cause: string): Promise<string> {
  const folderOf = async ({ cwd, worktree: branch }: Site) => {
    if (!branch) return cwd;
    return (await session.call("worktree/add", { branch, cwd, env: (await surroundings(cwd)).env })).path;
  };
  const again = {
    value: () => mkdir(gone, { recursive: true }).then(() => gone),
    label: "Make It Again, Empty",
    description: gone,
    icon: "new-folder",
    group: "Folders",
  };
  return (await choose(cause, [...(await sitesNear(binary.workspace, folderOf)), again]))();
}

async function sitesNear<T>(workspace: string, use: Use<T>): Promise<Choice<() => Promise<T>>[]> {
  const worktrees = await listWorktrees(workspace);
  const folders = (vscode.workspace.workspaceFolders ?? [])
    .map(({ uri }) => uri.fsPath)
    .filter((folder) => !worktrees.some(({ path }) => path === folder));
  const fresh = { value: () => askForBranch(workspace, use), label: "New Worktree…", icon: "add", group: "Worktrees" };

  return [
    ...worktrees.map(({ path, branch }) => ({
      value: () => use({ cwd: path }),
      label: branch ?? basename(path),
      description: path,
      icon: "git-branch",
      group: "Worktrees",
    })),
    ...(worktrees.length > 0 ? [fresh] : []),
    ...folders.map((path) => ({
      value: () => use({ cwd: path }),
      label: basename(path),
      description: path,
      icon: "folder",
      group: "Folders",
    })),
    {
      value: async () => use({ cwd: await browse(workspace) }),
      label: "Browse…",
      icon: "folder-opened",
      group: "Folders",
    },
  ];
}

function askForBranch<T>(cwd: string, use: Use<T>): Promise<T> {
  const prompt = "Name its branch, new or not. The folder goes beside the main checkout";
  return ask({ title: "New Worktree", prompt }, (worktree) =>
    worktree ? use({ cwd, worktree }) : Promise.reject(new Error("Type a name for the branch.")),
  );
}

async function browse(workspace: string): Promise<string> {
  const picked = await vscode.window.showOpenDialog({
    defaultUri: vscode.Uri.file(workspace),
    canSelectFiles: false,
    canSelectFolders: true,
    openLabel: "Start Agent Here",
  });
  if (!picked?.[0]) throw new vscode.CancellationError();
  return picked[0].fsPath;
}
