import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import type { FileLink } from "../model/markdown";
import { targetsOf } from "../model/targets";
import { machineOf } from "../model/text";

/** Opens a file that an agent has named, at its line. The path counts from the agent's own folder. */
export async function openFile({ store, binary }: Context, agent: string, link: FileLink): Promise<void> {
  const machine = machineOf(agent);
  if (machine) throw new Error(`${link.path} is a file on ${machine}, and cannot be opened from here.`);
  const { peers, closed = [] } = store.window;
  const writer =
    targetsOf(store.panes.values(), peers).find(({ address }) => address === agent) ??
    closed.find(({ name }) => name === agent);
  const path = resolve(writer?.cwd ?? binary.workspace, link.path.replace(/^~(?=\/)/, homedir));
  if (!(await stat(path).catch(() => undefined))?.isFile()) throw new Error(`There is no file ${path}.`);
  const place = new vscode.Position((link.line ?? 1) - 1, (link.column ?? 1) - 1);
  const selection = link.line ? new vscode.Range(place, place) : undefined;
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(path), { selection });
}
