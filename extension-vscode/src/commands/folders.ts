import { mkdir } from "node:fs/promises";
import { basename } from "node:path";
import * as vscode from "vscode";
import { addWorktree, listWorktrees } from "../client/worktrees";
import { ask, type Choice, choose } from "./prompts";

type Folder = Choice<() => string | Promise<string>>;

/** Asks where an agent should work: a git worktree, a new one, another folder of the window, or anywhere. */
export async function chooseFolder(workspace: string): Promise<string> {
  return (await choose("Where should the agent work?", await foldersNear(workspace)))();
}

/** The same, for an agent whose own folder has gone. */
export async function replaceFolder(workspace: string, cwd: string, cause: string): Promise<string> {
  const again: Folder = {
    value: () => mkdir(cwd, { recursive: true }).then(() => cwd),
    label: "Make It Again, Empty",
    description: cwd,
    icon: "new-folder",
    group: "Folders",
  };
  return (await choose(cause, [...(await foldersNear(workspace)), again]))();
}

async function foldersNear(workspace: string): Promise<Folder[]> {
  const worktrees = await listWorktrees(workspace);
  const [main] = worktrees;
  const folders = (vscode.workspace.workspaceFolders ?? [])
    .map(({ uri }) => uri.fsPath)
    .filter((folder) => !worktrees.some(({ path }) => path === folder));

  return [
    ...worktrees.map(({ path, branch }) => ({
      value: () => path,
      label: branch ?? basename(path),
      description: path,
      icon: "git-branch",
      group: "Worktrees",
    })),
    ...(main ? [{ value: () => create(main.path), label: "New Worktree…", icon: "add", group: "Worktrees" }] : []),
    ...folders.map((path) => ({
      value: () => path,
      label: basename(path),
      description: path,
      icon: "folder",
      group: "Folders",
    })),
    { value: () => browse(workspace), label: "Browse…", icon: "folder-opened", group: "Folders" },
  ];
}

function create(main: string): Promise<string> {
  const prompt = `Name its branch. The folder goes beside ${basename(main)}`;
  return ask({ title: "New Worktree", prompt }, (branch) => addWorktree(main, branch));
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
