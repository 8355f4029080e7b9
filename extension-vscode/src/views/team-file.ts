import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import type { Problem } from "../protocol.gen";
import { markProblems } from "./problems";

const NAME = "wilco.toml";

/** The workspace's wilco.toml: whether there is one, for the manifest's `when` clauses, and its mistakes. */
export class TeamFile {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection("wilco.team");
  private readonly watcher: vscode.FileSystemWatcher;

  constructor(workspace: string) {
    const changed = () => {
      // The marks were for the file as it was.
      this.mark([]);
      void vscode.commands.executeCommand("setContext", "wilco.hasTeam", existsSync(join(workspace, NAME)));
    };
    this.watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(workspace, NAME));
    this.watcher.onDidCreate(changed);
    this.watcher.onDidChange(changed);
    this.watcher.onDidDelete(changed);
    changed();
  }

  mark(mistakes: Problem[]): void {
    markProblems(this.diagnostics, mistakes);
  }

  dispose(): void {
    this.watcher.dispose();
    this.diagnostics.dispose();
  }
}
